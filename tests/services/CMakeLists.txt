# The services as they are installed, in the simulator.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB own CONFIGURE_DEPENDS *.proto)
file(GLOB protocols CONFIGURE_DEPENDS RELATIVE ${TICKYARD_PROTOCOL_DIR} ${TICKYARD_PROTOCOL_DIR}/tickyard/*.proto)
add_executable(services_tests ${sources} ../support/seed_log.c ../support/leaks.c)
tickyard_add_proto(services_tests ${own} ${protocols})
target_link_libraries(services_tests PRIVATE criterion_suite tickyard::tickyard)
target_compile_options(services_tests PRIVATE -Wno-missing-field-initializers)
target_compile_definitions(services_tests PRIVATE SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}")
get_directory_property(services DIRECTORY ${PROJECT_SOURCE_DIR}/modules/services SERVICES)
add_dependencies(services_tests ${services} payments tickyard_lua)
add_test(NAME services COMMAND services_tests)
set_tests_properties(services PROPERTIES LABELS criterion TIMEOUT 600
  FAIL_REGULAR_EXPRESSION "Assertion [Ff]ailed;during its setup or teardown")

add_test(NAME soak.goods CONFIGURATIONS soak COMMAND services_tests --filter goods_seeds/*)
set_tests_properties(soak.goods PROPERTIES LABELS soak TIMEOUT 3600 ENVIRONMENT TICKYARD_SEEDS=10000)
