# End-to-end tests: node:test drives the real command over real sockets.
find_program(NODE_EXECUTABLE NAMES node nodejs REQUIRED)

set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${fixtures})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${fixtures})

# Builds fixtures/SOURCE as NAME.so, with the compile definitions that follow.
function(add_fixture_module name source)
  tickyard_add_module(e2e_${name} fixtures/${source})
  set_target_properties(e2e_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(e2e_${name} PRIVATE ${ARGN})
endfunction()

add_fixture_module(inn inn.c)
add_fixture_module(door door.c)
add_fixture_module(porch porch.c GATE=false)
add_fixture_module(gated_porch porch.c GATE=true)
add_fixture_module(market market.c)
add_fixture_module(purse purse.c)
tickyard_add_proto(e2e_purse fixtures/purse.proto)
add_fixture_module(hero hero.c HEADER="hero.pb-c.h")
tickyard_add_proto(e2e_hero fixtures/hero.proto fixtures/deed.proto)
foreach(build hero_next hero_clash)
  add_fixture_module(${build} hero.c HEADER="${build}.pb-c.h")
  tickyard_add_proto(e2e_${build} fixtures/${build}.proto)
endforeach()
add_fixture_module(estate estate.c)
tickyard_add_proto(e2e_estate fixtures/deed.proto)
foreach(build forge forge_next)
  add_fixture_module(${build} forge.c HEADER="${build}.tyd.h" SCHEMA=${build}_schema
                     IS_NEWER=$<STREQUAL:${build},forge_next>)
  tickyard_add_proto(e2e_${build} fixtures/${build}.proto)
endforeach()
add_fixture_module(cramp cramp.c)
add_fixture_module(scales scales.c)
target_link_libraries(e2e_scales PRIVATE PkgConfig::sqlite)
add_fixture_module(trouble trouble.c)
add_fixture_module(tenant tenant.c)
add_fixture_module(tally_1 tally.c BUILD=1 VERSION=1 LACKING=false)
add_fixture_module(tally_2 tally.c BUILD=2 VERSION=1 LACKING=false)
add_fixture_module(tally_grown tally.c BUILD=3 VERSION=2 LACKING=false)
add_fixture_module(tally_lacking tally.c BUILD=4 VERSION=1 LACKING=true)
foreach(name shop loot clinic heir hedge)
  add_fixture_module(${name} ${name}.c)
  target_link_libraries(e2e_${name} PRIVATE tickyard::game)
endforeach()
add_fixture_module(shop_priced shop.c WEIGHT="price")
target_link_libraries(e2e_shop_priced PRIVATE tickyard::game)
add_fixture_module(fair fair.c)
target_sources(e2e_fair PRIVATE ../support/sight.c)
target_include_directories(e2e_fair PRIVATE ..)
target_link_libraries(e2e_fair PRIVATE tickyard::game)
tickyard_add_proto(e2e_fair ../game/looks.proto)
add_fixture_module(settings settings.c)
add_fixture_module(plain_library plain_library.c)
add_fixture_module(combat claim.c NAME="combat" FIRST=1000 LAST=2002 BUILT_FOR=TYD_VERSION)
add_fixture_module(character claim.c NAME="character" FIRST=2000 LAST=2999 BUILT_FOR=TYD_VERSION)
add_fixture_module(future claim.c NAME="future" FIRST=3000 LAST=3999 BUILT_FOR="9.9.9")

# It needs a library of another release, which is nowhere that the server looks.
add_library(e2e_past_runtime SHARED fixtures/plain_library.c)
set_target_properties(e2e_past_runtime PROPERTIES OUTPUT_NAME tickyard VERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/past)
add_fixture_module(past claim.c NAME="past" FIRST=3000 LAST=3999 BUILT_FOR="0.1.0")
target_link_libraries(e2e_past PRIVATE -Wl,--no-as-needed e2e_past_runtime)
set_target_properties(e2e_past PROPERTIES SKIP_BUILD_RPATH ON)

foreach(program probe_io_uring refuse_io_uring hear_notices)
  add_executable(e2e_${program} fixtures/${program}.c)
  set_target_properties(e2e_${program} PROPERTIES OUTPUT_NAME ${program})
endforeach()

add_executable(e2e_carry fixtures/carry.c)
set_target_properties(e2e_carry PROPERTIES OUTPUT_NAME carry)
target_link_libraries(e2e_carry PRIVATE crypto tickyard_base Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(e2e_carry PRIVATE NATS_PART="$<TARGET_FILE:tickyard_nats>")
add_dependencies(e2e_carry tickyard_nats)

add_executable(e2e_database fixtures/database.c ../support/store_model.c)
set_target_properties(e2e_database PROPERTIES OUTPUT_NAME database)
target_include_directories(e2e_database PRIVATE ..)
target_link_libraries(e2e_database PRIVATE tickyard_base ${CMAKE_DL_LIBS})

# Runs SUITE.test.mjs, with the environment variables that follow.
function(add_node_test name suite)
  if(name MATCHES "^soak")
    set(only CONFIGURATIONS soak)
  endif()
  add_test(NAME ${name} ${only}
           COMMAND ${NODE_EXECUTABLE} --test-reporter=spec
                   ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.mjs)
  set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_FIXTURES=${fixtures}
                  TICKYARD_SANITIZE=${TICKYARD_SANITIZE}
                  NODE_PATH=${TICKYARD_WEB_DIR}/node_modules ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

function(add_e2e_test name)
  add_node_test(e2e.${name} ${ARGN})
  set_tests_properties(e2e.${name} PROPERTIES LABELS e2e TIMEOUT 300)
endfunction()

# A long run, which only `./dev soak NAME` makes.
function(add_soak name)
  add_node_test(soak.${name} ${ARGN})
  set_tests_properties(soak.${name} PROPERTIES LABELS soak TIMEOUT 3600)
endfunction()

add_e2e_test(kill kill TICKYARD_ROUNDS=3)
add_soak(kill kill TICKYARD_ROUNDS=200)
add_soak(reloads builds TICKYARD_RELOADS=10000)
add_soak(lua-reloads lua TICKYARD_RELOADS=1000)
add_soak(arena arena-soak TICKYARD_SECONDS=900)

set(programs TICKYARD_PART=$<TARGET_FILE:tickyard_postgresql>
             TICKYARD_BANK_KILLS=$<TARGET_FILE:bank_kills>)
add_e2e_test(postgresql postgresql ${programs} TICKYARD_MODEL_ROUNDS=150 TICKYARD_ROUNDS=2)
add_soak(postgresql postgresql ${programs} TICKYARD_MODEL_ROUNDS=10000 TICKYARD_ROUNDS=100)
add_soak(postgresql-saved saved TICKYARD_STORE=postgresql)

set(judge TICKYARD_BANK_JUDGE=$<TARGET_FILE:bank_judge>)
add_e2e_test(cluster cluster ${judge})
add_soak(cluster cluster-soak ${judge})

add_e2e_test(demo demo)
add_e2e_test(arena-nodes arena-nodes)
add_e2e_test(demo-nodes demo-nodes)
if(TICKYARD_DOTNET)
  add_e2e_test(arena-csharp arena-csharp)
endif()
add_e2e_test(carrier carrier)
add_e2e_test(node-flags node-flags)
add_e2e_test(cluster-console cluster-console)
add_e2e_test(saved saved)
add_e2e_test(gen gen)
add_e2e_test(layouts layouts)
add_e2e_test(shipping shipping)
add_e2e_test(workbooks workbooks)
add_e2e_test(typed typed)
add_e2e_test(store-format store-format)
if(NOT TICKYARD_SANITIZE) # whose shadow memory fits under no cap
  add_e2e_test(excess excess)
endif()
foreach(suite command configuration bots diagnosis tables sim scenarios monsters fights levels console ctl
              prometheus crowd store schemas reload changes lua builds new test talk tls-files)
  add_e2e_test(${suite} ${suite})
endforeach()
foreach(backend io_uring epoll)
  add_e2e_test(entrance.${backend} entrance TICKYARD_BACKEND=${backend} TICKYARD_CORES=2)
  add_e2e_test(tls.${backend} tls TICKYARD_BACKEND=${backend} TICKYARD_CORES=2)
  foreach(cores 1 2 8)
    add_e2e_test(server.${backend}.${cores} server
                 TICKYARD_BACKEND=${backend} TICKYARD_CORES=${cores})
  endforeach()
endforeach()
add_e2e_test(server.tls.io_uring server-tls TICKYARD_BACKEND=io_uring TICKYARD_CORES=2
             TICKYARD_TLS=TLSv1.3)
add_e2e_test(server.tls.epoll server-tls TICKYARD_BACKEND=epoll TICKYARD_CORES=2
             TICKYARD_TLS=TLSv1.2)
foreach(refusal EPERM ENOSYS)
  add_e2e_test(server.refused.${refusal} server
               TICKYARD_BACKEND=auto TICKYARD_CORES=2 TICKYARD_REFUSAL=${refusal})
endforeach()
