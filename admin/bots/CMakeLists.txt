# The clients of `tickyard bots`, `talk` and `demo`, which a benchmark uses too.
file(GLOB sources CONFIGURE_DEPENDS *.c ../support/*.c)
add_library(tickyard_bots STATIC ${sources})
target_include_directories(tickyard_bots PUBLIC ..)
target_link_libraries(tickyard_bots PUBLIC
  tickyard::tickyard tickyard_base tickyard_input ${WSLAY_LIBRARY} m)
