find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tickyard_cli ${sources})
set_target_properties(tickyard_cli PROPERTIES OUTPUT_NAME tickyard)
target_include_directories(tickyard_cli PRIVATE .)
target_link_libraries(tickyard_cli PRIVATE
  tickyard::game tickyard::console tickyard_base tickyard_input Threads::Threads m)
add_dependencies(tickyard_cli tickyard_modules)
install(TARGETS tickyard_cli)
