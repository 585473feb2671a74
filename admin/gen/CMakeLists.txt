add_library(tickyard_generators STATIC output.c
  clashes.c codecs.c comment.c emit_c.c emit_csharp.c emit_lua.c emit_typescript.c gen.c)
target_link_libraries(tickyard_generators PUBLIC tickyard_schema)

add_executable(tickyard_gen main.c)
add_executable(tickyard::gen ALIAS tickyard_gen)
target_link_libraries(tickyard_gen PRIVATE tickyard_generators)
set_target_properties(tickyard_gen PROPERTIES OUTPUT_NAME gen EXPORT_NAME gen
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tickyard)
install(TARGETS tickyard_gen EXPORT tickyard DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickyard)

# Apart, since it needs the modules that the others are run to build. Only the command has it.
if(TICKYARD_ADMIN)
  file(GLOB table_sources CONFIGURE_DEPENDS tables/*.c)
  add_library(tickyard_table_generators STATIC ${table_sources})
  target_include_directories(tickyard_table_generators PUBLIC ${PROJECT_SOURCE_DIR}/modules/gameplay)
  target_link_libraries(tickyard_table_generators PUBLIC tickyard_generators tickyard::game)
endif()
