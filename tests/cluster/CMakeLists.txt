# Several nodes in the simulator.
set(bank ${PROJECT_SOURCE_DIR}/modules/examples/bank)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cluster_tests ${sources} ${bank}/bank.c ../support/churn.c ../support/leaks.c ../support/seed_log.c ../sim/stage.c
  ../../admin/bots/mirror.c)
tickyard_add_proto(cluster_tests ${bank}/bank.proto tally.proto ../support/purse.proto)
target_include_directories(cluster_tests PRIVATE .. ../../admin)
target_link_libraries(cluster_tests PRIVATE criterion_suite bank_support tickyard::game m)
add_test(NAME cluster COMMAND cluster_tests --filter "!(hundred)/*")
set_tests_properties(cluster PROPERTIES LABELS criterion TIMEOUT 600
  FAIL_REGULAR_EXPRESSION "during its setup or teardown")

add_test(NAME soak.cluster-seeds CONFIGURATIONS soak COMMAND cluster_tests --filter seeds/*)
set_tests_properties(soak.cluster-seeds PROPERTIES LABELS soak TIMEOUT 7200
  ENVIRONMENT TICKYARD_SEEDS=10000)
add_test(NAME soak.cluster-changes CONFIGURATIONS soak COMMAND cluster_tests --filter changes_seeds/*)
set_tests_properties(soak.cluster-changes PROPERTIES LABELS soak TIMEOUT 7200
  ENVIRONMENT TICKYARD_SEEDS=1000)
add_test(NAME soak.cluster-hundred CONFIGURATIONS soak COMMAND cluster_tests --filter hundred/*)
set_tests_properties(soak.cluster-hundred PROPERTIES LABELS soak)
