find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libsystemd REQUIRED IMPORTED_TARGET libsystemd)

# The template is built in, so `tickyard new` works wherever the command does.
set(items "")
foreach(name CMakeLists.txt README.md gitignore protocol.proto saved.proto server.json starter.c test.c)
  set(path ${PROJECT_SOURCE_DIR}/packaging/template/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(REPLACE gitignore .gitignore name ${name})
  string(APPEND items "{\"${name}\", (const char[]){${bytes} 0}},\n")
endforeach()
file(CONFIGURE OUTPUT template.c
     CONTENT "#include \"template.h\"\nconst template_file template_files[] = {\n${items}{0}};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tickyard_cli ${sources} ${CMAKE_CURRENT_BINARY_DIR}/template.c)
set_target_properties(tickyard_cli PROPERTIES OUTPUT_NAME tickyard)
target_include_directories(tickyard_cli PRIVATE . ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(tickyard_cli PRIVATE
  tickyard_bots tickyard_generators tickyard_protobuf ${CIVETWEB_LIBRARY} tickyard::game tickyard::console
  PkgConfig::libsystemd Threads::Threads)
add_dependencies(tickyard_cli tickyard_modules)
install(TARGETS tickyard_cli)
