# The clients of `tickyard bots`, `talk` and `demo`, which a benchmark uses too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tickyard_bots STATIC ${sources})
target_link_libraries(tickyard_bots PUBLIC
  tickyard::tickyard tickyard_base tickyard_requests ${WSLAY_LIBRARY} m)
file(GLOB protocol CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/modules/examples/arena/protocol/*.proto)
tickyard_add_proto(tickyard_bots ${protocol})
