find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
find_package(Threads REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

add_library(criterion_suite INTERFACE)
target_link_libraries(criterion_suite INTERFACE PkgConfig::criterion)
# Criterion's macros are not written for these.
target_compile_options(criterion_suite INTERFACE
  -Wno-pedantic -Wno-conversion -Wno-format-nonliteral -Wno-missing-prototypes)
if(TICKYARD_SANITIZE MATCHES thread) # under which they can't run, so they are only compiled
  target_compile_options(criterion_suite INTERFACE -O0)
endif()

# Builds every .c file of a folder into one Criterion program.
function(add_criterion_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE criterion_suite ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES LABELS criterion TIMEOUT 600
    # Criterion prints what goes wrong in a `.fini`, but counts the test as passed.
    FAIL_REGULAR_EXPRESSION "Assertion [Ff]ailed;during its setup or teardown")
endfunction()

add_library(chaos STATIC support/chaos.c support/wild.c)
target_include_directories(chaos PUBLIC .)
target_link_libraries(chaos PUBLIC tickyard::tickyard)

add_criterion_suite(unit tickyard::wheel tickyard_timers)
target_sources(unit_tests PRIVATE ../core/message/names.c ../core/scheduler/actor_table.c
  ../core/host/cpus.c ../core/net/transport/proxy.c)
file(GLOB back_end CONFIGURE_DEPENDS ../core/store/sqlite*.c)
target_sources(unit_tests PRIVATE ${back_end} support/store_model.c)
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE PkgConfig::sqlite PkgConfig::zlib)
add_criterion_suite(sim chaos tickyard_common PkgConfig::sqlite)
target_sources(sim_tests PRIVATE support/churn.c support/ledger.c support/market.c support/seed_log.c)
tickyard_add_proto(sim_tests sim/vault.proto sim/relic.proto sim/town.proto support/purse.proto
  support/trader.proto)
target_include_directories(sim_tests PRIVATE .. ../core)
add_test(NAME soak.seeds CONFIGURATIONS soak COMMAND sim_tests --filter promises/hold*)
add_test(NAME soak.market CONFIGURATIONS soak COMMAND sim_tests --filter market/*)
add_test(NAME soak.changes CONFIGURATIONS soak COMMAND sim_tests --filter reload_seeds/*)
set_tests_properties(soak.seeds soak.market soak.changes PROPERTIES LABELS soak TIMEOUT 3600
  ENVIRONMENT TICKYARD_SEEDS=10000)
if(TICKYARD_GAME)
  add_criterion_suite(game tickyard::game m)
  target_sources(game_tests PRIVATE sim/stage.c support/sight.c ../admin/bots/mirror.c)
  target_include_directories(game_tests PRIVATE . .. ../admin)
  tickyard_add_proto(game_tests game/looks.proto)
  add_test(NAME soak.views CONFIGURATIONS soak COMMAND game_tests --filter view_seeds/*)
  set_tests_properties(soak.views PROPERTIES LABELS soak TIMEOUT 3600 ENVIRONMENT TICKYARD_SEEDS=10000)
endif()

# Criterion's runner crashes under ThreadSanitizer, so tests on real threads are plain programs.
file(GLOB programs CONFIGURE_DEPENDS threads/*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(threads_${name} ${source})
  target_link_libraries(threads_${name} PRIVATE chaos tickyard_base)
  add_test(NAME threads_${name} COMMAND threads_${name})
  set_tests_properties(threads_${name} PROPERTIES LABELS threads TIMEOUT 300)
endforeach()

target_sources(threads_changes PRIVATE support/churn.c)
tickyard_add_proto(threads_changes support/purse.proto)
target_sources(threads_coroutine PRIVATE ../core/base/coroutine.c)

# TICKYARD_DOTNET says whether there is a .NET SDK, 10 or later, for the tests that build C#.
execute_process(COMMAND dotnet --list-sdks OUTPUT_VARIABLE sdks ERROR_QUIET)
if(sdks MATCHES "(^|\n)[1-9][0-9]+\\.")
  set(TICKYARD_DOTNET TRUE)
else()
  set(TICKYARD_DOTNET FALSE)
  message(STATUS "The C# tests are left out, since there is no .NET SDK 10 or later")
endif()

add_subdirectory(sanitizers)
if(TICKYARD_ADMIN)
  add_criterion_suite(arena tickyard::game PkgConfig::sqlite m)
  file(GLOB arena_protocol CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/modules/examples/arena/protocol/*.proto)
  foreach(service accounts chat goods leaderboard mail party trade)
    list(APPEND arena_protocol tickyard/${service}.proto)
  endforeach()
  tickyard_add_proto(arena_tests ${arena_protocol} tickyard/http.proto ${PROJECT_SOURCE_DIR}/modules/examples/arena/profile.proto)
  target_sources(arena_tests PRIVATE support/leaks.c ../admin/bots/mirror.c)
  target_include_directories(arena_tests PRIVATE .. ../admin)
  add_dependencies(arena_tests tickyard_modules)
  add_criterion_suite(lua_library tickyard_lua_vm)
  target_sources(lua_library_tests PRIVATE ../core/base/coroutine.c)
  target_compile_definitions(lua_library_tests PRIVATE
    SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/lua_library")
  add_criterion_suite(lua_game tickyard::game)
  target_sources(lua_game_tests PRIVATE sim/stage.c)
  target_include_directories(lua_game_tests PRIVATE .)
  target_compile_definitions(lua_game_tests PRIVATE SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/lua_game")
  add_dependencies(lua_game_tests tickyard_lua)
  foreach(folder allocations bank cluster services lua e2e console client browser package compat)
    add_subdirectory(${folder})
  endforeach()
endif()
