# Protocol Buffers messages as JSON, for the console and the command.
find_package(PkgConfig REQUIRED)
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(libcrypto REQUIRED IMPORTED_TARGET libcrypto)

add_library(tickyard_protobuf STATIC base64.c from_json.c to_json.c)
target_include_directories(tickyard_protobuf PUBLIC ..)
target_link_libraries(tickyard_protobuf
  PUBLIC tickyard_base tickyard_input PkgConfig::protobuf_c PRIVATE PkgConfig::libcrypto)
