# The console's and the arena's pages in the system's Chromium, against a real server.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
tickyard_add_module(browser_yard yard.c)
target_link_libraries(browser_yard PRIVATE tickyard::game)

set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_YARD=$<TARGET_FILE:browser_yard>
                TICKYARD_HERO=$<TARGET_FILE:e2e_hero>
                TICKYARD_FIXTURES=$<TARGET_FILE_DIR:e2e_hero>
                NODE_PATH=${TICKYARD_WEB_DIR}/node_modules)
foreach(name views actions trouble arena saved tls subjects trust handling)
  add_test(NAME browser.${name} COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(browser.${name} PROPERTIES
    LABELS browser TIMEOUT 120 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(browser.arena PROPERTIES TIMEOUT 400)
