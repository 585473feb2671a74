cmake_minimum_required(VERSION 3.21)
project(starter C)
find_package(tickyard REQUIRED)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter)

tickyard_add_module(starter starter.c protocol.proto saved.proto)

enable_testing()
add_executable(starter_test test.c)
tickyard_add_proto(starter_test protocol.proto)
target_link_libraries(starter_test PRIVATE tickyard::tickyard)
add_test(NAME starter COMMAND starter_test $<TARGET_FILE:starter>)
add_test(NAME starter_setup COMMAND ${CMAKE_COMMAND} -E rm -rf test-data)
set_tests_properties(starter_setup PROPERTIES FIXTURES_SETUP empty_store)
set_tests_properties(starter PROPERTIES FIXTURES_REQUIRED empty_store)
