foreach(module character combat social)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.c ${module}/*.proto)
  tickyard_add_module(${module} ${sources} profile.proto)
  target_link_libraries(${module} PRIVATE tickyard::game)
endforeach()

tickyard_add_module(arena_page page.c)
tickyard_embed_page(arena_page arena clients/typescript)

# The configuration and the tables go beside the modules, in the build tree as in an installed one.
file(GLOB data CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} arena.json tables/*.csv)
foreach(file ${data})
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/arena/${file} COPYONLY)
endforeach()
install(FILES arena.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR}/arena)
install(DIRECTORY tables DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR}/arena)
