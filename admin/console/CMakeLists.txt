# The console library, with its page built in.

# civetweb has no pkg-config file, and Debian's CMake package for it is broken.
find_library(CIVETWEB_LIBRARY civetweb)
find_path(CIVETWEB_INCLUDE_DIR civetweb.h)
find_library(CJSON_LIBRARY cjson)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
if(NOT (CIVETWEB_LIBRARY AND CIVETWEB_INCLUDE_DIR AND CJSON_LIBRARY AND CJSON_INCLUDE_DIR))
  message(FATAL_ERROR "The console needs civetweb and cJSON. Install them (on Debian: "
    "libcivetweb-dev libcjson-dev), or build the runtime alone with -DTICKYARD_ADMIN=OFF.")
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
tickyard_add_library(console tickyard-console ${sources})
tickyard_embed_page(tickyard_console console)
target_include_directories(tickyard_console PRIVATE . ${CIVETWEB_INCLUDE_DIR} ${CJSON_INCLUDE_DIR})
target_link_libraries(tickyard_console
  PUBLIC tickyard::tickyard
  PRIVATE tickyard_protobuf ${CIVETWEB_LIBRARY} ${CJSON_LIBRARY} Threads::Threads)
