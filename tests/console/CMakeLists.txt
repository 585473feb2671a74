# The console's tests: its C interface, its HTTP routes, and the page's arithmetic.

add_executable(console_embedding embedding.c)
target_link_libraries(console_embedding PRIVATE tickyard::console tickyard_base tickyard_input)
add_test(NAME console.embedding COMMAND console_embedding)

foreach(name http history)
  add_test(NAME console.${name} COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
endforeach()

set_tests_properties(console.embedding console.http console.history PROPERTIES
  LABELS console TIMEOUT 25 ENVIRONMENT
  "TICKYARD=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tickyard;NODE_PATH=${TICKYARD_WEB_DIR}/node_modules")
