# The client libraries against a real server: TypeScript in Node and in Chromium, and C# on .NET,
# on Mono and as it is built for WebGL.
set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_FIXTURES=$<TARGET_FILE_DIR:e2e_inn>
                TICKYARD_GAME_TESTS=$<TARGET_FILE:game_tests>
                NODE_PATH=${TICKYARD_WEB_DIR}/node_modules)
set(names body node chromium unity-package)
if(TICKYARD_DOTNET)
  list(APPEND names csharp typed)
endif()
foreach(name ${names})
  add_test(NAME client.${name}
           COMMAND ${NODE_PROGRAM} --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(client.${name} PROPERTIES
    LABELS client TIMEOUT 400 ENVIRONMENT "${environment}")
endforeach()
if(TICKYARD_DOTNET) # The longest test starts first, or the others would end long before it.
  set_tests_properties(client.csharp PROPERTIES COST 100 TIMEOUT 600)
endif()

add_library(webgl_bridge MODULE csharp/WebGL/bridge.c)
set_target_properties(webgl_bridge PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:e2e_inn>)
