# After its name come the protocols that it speaks.
function(add_arena_module module)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.c ${module}/*.proto)
  tickyard_add_module(${module} ${sources} profile.proto protocol/rules.proto ${ARGN})
  target_link_libraries(${module} PRIVATE tickyard::game)
endfunction()

add_arena_module(character protocol/character.proto tickyard/accounts.proto tickyard/chat.proto
                 tickyard/goods.proto tickyard/http.proto tickyard/leaderboard.proto tickyard/mail.proto)
add_arena_module(combat protocol/combat.proto)
add_arena_module(social tickyard/chat.proto tickyard/party.proto)

tickyard_add_module(arena_page page.c)
file(GLOB protocol CONFIGURE_DEPENDS protocol/*.proto)
foreach(service accounts presence chat party goods trade mail leaderboard)
  list(APPEND protocol tickyard/${service}.proto)
endforeach()
tickyard_embed_page(arena_page arena FOLDERS clients/typescript PROTOS ${protocol})

configure_file(ogre.lua ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ogre.lua COPYONLY)
install(FILES ogre.lua DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR})

# The configuration, the tables and the protocol go beside the modules, in the build tree as in an
# installed one.
file(GLOB data CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     arena.json tables/*.csv protocol/*.proto)
foreach(file ${data})
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/arena/${file} COPYONLY)
endforeach()
install(FILES arena.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR}/arena)
install(DIRECTORY tables protocol DESTINATION ${CMAKE_INSTALL_LIBDIR}/${TICKYARD_MODULE_DIR}/arena)
