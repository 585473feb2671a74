# Tickyard as its users meet it: installed, and through the manual.
foreach(name install manual)
  add_test(NAME package.${name}
           COMMAND ${NODE_PROGRAM} --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
endforeach()

set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_BUILD=${PROJECT_BINARY_DIR}
                CMAKE=${CMAKE_COMMAND})
set_tests_properties(package.install package.manual PROPERTIES
  LABELS package TIMEOUT 200 ENVIRONMENT "${environment}")
