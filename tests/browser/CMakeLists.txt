# The console's page in the system's Chromium, against a real server.

add_test(NAME browser.console COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/console.test.mjs)
set_tests_properties(browser.console PROPERTIES
  LABELS browser TIMEOUT 120 ENVIRONMENT
  "TICKYARD=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tickyard;NODE_PATH=${TICKYARD_WEB_DIR}/node_modules")
