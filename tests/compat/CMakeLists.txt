# What each release promised, checked against today's build.
find_program(SQLITE_PROGRAM sqlite3 REQUIRED)

foreach(release 0.1)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${release})
  tickyard_add_module(compat_module_${release} ${release}/module.c ${release}/module.proto)
  set_target_properties(compat_module_${release} PROPERTIES OUTPUT_NAME module)
  target_link_libraries(compat_module_${release} PRIVATE tickyard::game)

  add_executable(compat_program_${release} ${release}/program.c)
  target_link_libraries(compat_program_${release} PRIVATE tickyard::console tickyard::wheel)
  add_test(NAME compat.program.${release}
           COMMAND compat_program_${release} $<TARGET_FILE:compat_module_${release}>)
  set_tests_properties(compat.program.${release} PROPERTIES LABELS threads TIMEOUT 60)
endforeach()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
tickyard_add_module(compat_reader reader.c)
tickyard_add_module(compat_hookless hookless.c 0.1/module.proto)

set(environment TICKYARD=$<TARGET_FILE:tickyard_cli> TICKYARD_FIXTURES=${CMAKE_CURRENT_BINARY_DIR}
                TICKYARD_LIBRARIES=$<TARGET_FILE_DIR:tickyard_tickyard> SQLITE=${SQLITE_PROGRAM}
                NODE_PATH=${TICKYARD_WEB_DIR}/node_modules)
foreach(name headers server store)
  add_test(NAME compat.${name}
           COMMAND ${NODE_PROGRAM} --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.mjs)
  set_tests_properties(compat.${name} PROPERTIES LABELS compat TIMEOUT 200 ENVIRONMENT "${environment}")
endforeach()
