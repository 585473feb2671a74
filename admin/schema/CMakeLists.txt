# Reads .proto files, through protoc. Its own is compiled by protoc alone, as `gen` is made from it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)
add_custom_command(OUTPUT descriptor.pb-c.c descriptor.pb-c.h
  COMMAND ${TICKYARD_PROTOC} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} descriptor.proto
  DEPENDS descriptor.proto VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/descriptor.pb-c.c PROPERTIES COMPILE_OPTIONS -w)

# What any schema may import is built in, since distributions keep Google's files in a -dev package.
set(standard any api descriptor duration empty field_mask source_context struct timestamp type wrappers)
list(TRANSFORM standard REPLACE ".+" "google/protobuf/\\0.proto")
execute_process(COMMAND ${TICKYARD_PROTOC} --descriptor_set_out=standard.new -I${protobuf_c_INCLUDEDIR} ${standard}
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE has_failed)
if(has_failed AND TICKYARD_ADMIN)
  message(FATAL_ERROR "Google's standard .proto files are missing: install libprotobuf-dev or protobuf-devel")
endif()
file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/standard.new)
file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/standard.new ${CMAKE_CURRENT_BINARY_DIR}/standard ONLY_IF_DIFFERENT)
tickyard_read_as_c(${CMAKE_CURRENT_BINARY_DIR}/standard standard)
tickyard_read_as_c(${PROJECT_SOURCE_DIR}/core/include/tickyard/options.proto options)
file(CONFIGURE OUTPUT imports.c CONTENT "const char options_proto[] = {${options} 0};
const char standard_descriptors[] = {${standard} 0};
const unsigned standard_descriptors_size = sizeof standard_descriptors - 1;\n")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tickyard_schema STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/descriptor.pb-c.c
                                   ${CMAKE_CURRENT_BINARY_DIR}/imports.c)
target_include_directories(tickyard_schema SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tickyard_schema PUBLIC tickyard_support PkgConfig::protobuf_c)
