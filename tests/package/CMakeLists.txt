# Tickyard as its users meet it: installed, through the manual, and as source.
foreach(name help install proto manual tutorial lua lua-tutorial layers)
  add_test(NAME package.${name}
           COMMAND ${NODE_PROGRAM} --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
endforeach()

set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_BUILD=${PROJECT_BINARY_DIR}
                CMAKE=${CMAKE_COMMAND} TICKYARD_DOTNET=${TICKYARD_DOTNET})
set_tests_properties(package.help package.install package.proto package.manual package.tutorial
  package.lua package.lua-tutorial package.layers
  PROPERTIES LABELS package TIMEOUT 200 ENVIRONMENT "${environment}")

# Gives the linters the template's flags.
add_library(template_sources OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/packaging/template/c/starter.c ${PROJECT_SOURCE_DIR}/packaging/template/c/test.c)
target_link_libraries(template_sources PRIVATE tickyard::tickyard)
tickyard_add_proto(template_sources ${PROJECT_SOURCE_DIR}/packaging/template/protocol.proto
  ${PROJECT_SOURCE_DIR}/packaging/template/saved.proto)
