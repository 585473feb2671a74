# The client library against a real server: in Node with npm's ws, and in Chromium.
set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_FIXTURES=$<TARGET_FILE_DIR:e2e_inn>
                NODE_PATH=${TICKYARD_WEB_DIR}/node_modules)
foreach(name body node chromium)
  add_test(NAME client.${name}
           COMMAND ${NODE_PROGRAM} --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(client.${name} PROPERTIES
    LABELS client TIMEOUT 120 ENVIRONMENT "${environment}")
endforeach()
