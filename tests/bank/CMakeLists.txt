# The example bank through crashes: in the simulator, on real threads, and under real kills.
add_library(bank_support STATIC checker.c connection.c folder.c history.c traffic.c)
target_link_libraries(bank_support PUBLIC tickyard::tickyard tickyard_base)

set(bank ${PROJECT_SOURCE_DIR}/modules/examples/bank)
add_executable(bank_tests checker_tests.c life.c seeds.c ${bank}/bank.c)
tickyard_add_proto(bank_tests ${bank}/bank.proto)
target_link_libraries(bank_tests PRIVATE criterion_suite bank_support)
add_test(NAME bank COMMAND bank_tests)
set_tests_properties(bank PROPERTIES LABELS criterion TIMEOUT 600
  FAIL_REGULAR_EXPRESSION "during its setup or teardown")

foreach(name judge keys kills threads)
  add_executable(bank_${name} ${name}.c)
  target_link_libraries(bank_${name} PRIVATE bank_support)
  add_dependencies(bank_${name} bank)
endforeach()
add_dependencies(bank_kills tickyard_cli)

add_test(NAME bank.threads COMMAND bank_threads)
add_test(NAME bank.kills COMMAND bank_kills $<TARGET_FILE:tickyard_cli> 8)
set_tests_properties(bank.threads PROPERTIES LABELS threads TIMEOUT 300)
set_tests_properties(bank.kills PROPERTIES LABELS e2e TIMEOUT 300)
if(NOT TICKYARD_SANITIZE) # which keeps freed memory
  add_test(NAME bank.keys COMMAND bank_keys 600000 8192 32)
  set_tests_properties(bank.keys PROPERTIES TIMEOUT 300)
endif()

add_test(NAME soak.bank-seeds CONFIGURATIONS soak COMMAND bank_tests --filter seeds/keep*)
add_test(NAME soak.bank-kills CONFIGURATIONS soak COMMAND bank_kills $<TARGET_FILE:tickyard_cli> 500)
add_test(NAME soak.bank-keys CONFIGURATIONS soak COMMAND bank_keys 10000000 0 4)
set_tests_properties(soak.bank-seeds soak.bank-kills soak.bank-keys PROPERTIES LABELS soak TIMEOUT 3600)
set_tests_properties(soak.bank-seeds PROPERTIES ENVIRONMENT TICKYARD_SEEDS=10000)
