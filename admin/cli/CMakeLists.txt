find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libsystemd REQUIRED IMPORTED_TARGET libsystemd)

# Adds a list to those of embedded.h. Each file is named by its path from the folder.
set(lists "#include \"embedded.h\"\n")
function(embed list folder)
  string(APPEND lists "const embedded_file ${list}[] = {\n")
  foreach(name IN LISTS ARGN)
    tickyard_read_as_c(${PROJECT_SOURCE_DIR}/${folder}/${name} bytes)
    string(REPLACE ../ "" name ${name})
    string(REPLACE dot. . name ${name}) # under its real name, it would act on this repository
    string(APPEND lists "{\"${name}\", (const char[]){${bytes} 0}},\n")
  endforeach()
  set(lists "${lists}{0}};\n" PARENT_SCOPE)
endfunction()

set(protos ../protocol.proto ../saved.proto)
embed(c_template_files packaging/template/c
  CMakeLists.txt README.md dot.gitignore server.json starter.c test.c ${protos})
embed(lua_template_files packaging/template/lua
  README.md dot.gitignore dot.luacheckrc dot.luarc.json server.json starter.lua tests/starter_test.lua ${protos})
file(GLOB annotations CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/modules/lua/annotations
     ${PROJECT_SOURCE_DIR}/modules/lua/annotations/*.lua)
embed(annotation_files modules/lua/annotations ${annotations})
embed(harness_files admin/cli/test expect.lua harness.lua schemas.lua server.lua values.lua)
file(CONFIGURE OUTPUT embedded.c CONTENT "${lists}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tickyard_cli ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
set_target_properties(tickyard_cli PROPERTIES OUTPUT_NAME tickyard)
target_include_directories(tickyard_cli PRIVATE . ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(tickyard_cli PRIVATE
  tickyard_bots tickyard_table_generators tickyard_protobuf tickyard_lua_load ${CIVETWEB_LIBRARY} tickyard::game tickyard::console
  PkgConfig::libsystemd Threads::Threads)
add_dependencies(tickyard_cli tickyard_modules)
install(TARGETS tickyard_cli)
