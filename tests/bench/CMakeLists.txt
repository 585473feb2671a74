# The benchmark programs and their peers. They go to bench/ in the build tree, where run.mjs looks.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_program(NODE node REQUIRED)
find_program(ERLC erlc REQUIRED)
find_library(LIBEV ev REQUIRED)
find_library(LIBUV uv REQUIRED)
find_library(LIBEVENT event_core REQUIRED)
find_library(LIBSQLITE sqlite3 REQUIRED)
find_library(LIBCAF caf_core REQUIRED)

add_library(bench_common STATIC common/bench.c net/client.c net/server.c)
target_include_directories(bench_common PUBLIC .)
target_link_libraries(bench_common PUBLIC tickyard_base Threads::Threads OpenSSL::SSL)

function(bench_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(bench_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(bench_${name} PRIVATE bench_common ${arg_LIBRARIES})
endfunction()

function(bench_module name)
  tickyard_add_module(bench_${name} modules/${name}.c ${ARGN})
  target_link_libraries(bench_${name} PRIVATE bench_common)
endfunction()

set(timer_workloads timers/workloads.c timers/population.c)
bench_program(timers_tickyard timers/tickyard.c ${timer_workloads} LIBRARIES tickyard::wheel)
foreach(peer libev libuv libevent)
  string(TOUPPER ${peer} library)
  bench_program(timers_${peer} timers/${peer}.c timers/virtual_system.c ${timer_workloads}
                LIBRARIES ${${library}} ${CMAKE_DL_LIBS})
endforeach()
bench_program(timerfd timers/timerfd.c)

bench_program(host modules/host.c LIBRARIES tickyard::tickyard)
bench_module(rings modules/director.c)
bench_module(fanin modules/director.c)
bench_module(call modules/director.c)
bench_module(spawn)
bench_program(reload actors/reload.c LIBRARIES tickyard::tickyard)
bench_module(lateness)
bench_module(crowd)
bench_program(watcher modules/watcher.c LIBRARIES tickyard::console)
foreach(name buffs monsters tables)
  bench_module(${name})
  target_link_libraries(bench_${name} PRIVATE tickyard::game m)
  add_dependencies(bench_${name} tickyard_modules)
endforeach()

bench_program(actors_floor actors/floor.c)
bench_program(actors_caf actors/caf.cpp LIBRARIES ${LIBCAF})
set(beam ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_erlang.beam)
add_custom_command(
  OUTPUT ${beam} DEPENDS actors/bench_erlang.erl
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  COMMAND ${ERLC} -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} -Werror
          ${CMAKE_CURRENT_SOURCE_DIR}/actors/bench_erlang.erl)
add_custom_target(bench_erlang ALL DEPENDS ${beam})

bench_module(store)
bench_program(store_floor store/floor.c LIBRARIES ${LIBSQLITE})
bench_module(read modules/director.c store/hero.proto)
bench_program(store_stop store/stop.c LIBRARIES tickyard::tickyard)
tickyard_add_proto(bench_store_stop store/hero.proto)
bench_program(store_batched store/batched.c LIBRARIES ${LIBSQLITE})
bench_program(bank_client net/bank_client.c)

bench_program(net_floor net/floor.c)
bench_program(net_libuv net/libuv.c LIBRARIES ${LIBUV})
bench_program(echo_client net/echo_client.c)
bench_program(idle_client net/idle_client.c)
bench_program(tls_floor net/tls_floor.c)
bench_program(wave_client net/wave_client.c)
bench_program(broadcast_client net/broadcast_client.c)
bench_program(broadcast_floor net/broadcast_floor.c)
bench_module(crier)
bench_module(typed modules/typed.proto)
bench_program(arena_client net/arena_client.c LIBRARIES tickyard_bots)

add_test(NAME bench_tiny
         COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/run.mjs --build ${PROJECT_BINARY_DIR} --tiny)
set_tests_properties(bench_tiny PROPERTIES LABELS bench TIMEOUT 300)
