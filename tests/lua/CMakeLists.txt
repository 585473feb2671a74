# Lua modules in the simulator.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lua_tests ${sources} ../cluster/fleet.c ../support/seed_log.c)
tickyard_add_proto(lua_tests modules/kinds.proto modules/smith.proto modules/lab.proto)
target_include_directories(lua_tests PRIVATE .. ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core)
target_compile_definitions(lua_tests PRIVATE MODULES="${CMAKE_CURRENT_SOURCE_DIR}/modules/")
target_link_libraries(lua_tests PRIVATE criterion_suite tickyard::tickyard tickyard_common)
add_dependencies(lua_tests tickyard_lua)
add_test(NAME lua COMMAND lua_tests)
set_tests_properties(lua PROPERTIES LABELS criterion TIMEOUT 600
  FAIL_REGULAR_EXPRESSION "during its setup or teardown")
add_test(NAME soak.lua-seeds CONFIGURATIONS soak COMMAND lua_tests --filter nodes/no_gold*)
set_tests_properties(soak.lua-seeds PROPERTIES LABELS soak TIMEOUT 3600 ENVIRONMENT TICKYARD_SEEDS=2000)
