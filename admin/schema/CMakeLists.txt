# Reads .proto files, through protoc. Its own is compiled by protoc alone, as `gen` is made from it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)
add_custom_command(OUTPUT descriptor.pb-c.c descriptor.pb-c.h
  COMMAND ${TICKYARD_PROTOC} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} descriptor.proto
  DEPENDS descriptor.proto VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/descriptor.pb-c.c PROPERTIES COMPILE_OPTIONS -w)

set(options ${PROJECT_SOURCE_DIR}/core/include/tickyard/options.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${options})
file(READ ${options} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT options.c CONTENT "const char options_proto[] = {${bytes} 0};\n")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tickyard_schema STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/descriptor.pb-c.c
                                   ${CMAKE_CURRENT_BINARY_DIR}/options.c)
target_include_directories(tickyard_schema SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tickyard_schema PUBLIC tickyard_support PkgConfig::protobuf_c)
