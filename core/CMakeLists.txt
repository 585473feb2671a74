# Internal code is linked statically and hidden; each shared library exports only its tyd_ calls.
add_library(tickyard_base STATIC
  base/buffer.c base/civil.c base/endpoint.c base/histogram.c base/limits.c base/log.c
  base/log_line.c base/map.c base/origin.c base/pages.c base/pool.c base/printable.c base/queue.c
  base/registry.c base/reload_notes.c base/scratch.c base/slab.c base/thread.c)
target_include_directories(tickyard_base PUBLIC .)
target_link_libraries(tickyard_base PUBLIC tickyard_common)

add_library(tickyard_timers STATIC
  wheel/deadline.c wheel/lookahead.c wheel/slots.c wheel/timers.c wheel/wheel.c
  calendar/rule.c calendar/time_zone.c calendar/time_zone_rule.c calendar/tz_database.c)
target_link_libraries(tickyard_timers PUBLIC tickyard_base)

tickyard_add_library(wheel tickyard-wheel base/status.c wheel/standalone.c)
target_link_libraries(tickyard_wheel PRIVATE tickyard_timers)

if(NOT TICKYARD_RUNTIME)
  return()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET liburing>=2.3)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl>=3.0 libcrypto)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.33)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib>=1.2.9)
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c>=1.3)
# Debian has no pkg-config file for these two.
find_library(WSLAY_LIBRARY wslay REQUIRED)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS *.c)
list(FILTER runtime_sources EXCLUDE REGEX "/core/(base|wheel|calendar|compare_layouts|postgresql|nats)/[^/]*$")
tickyard_add_library(tickyard tickyard base/body.c base/status.c base/coroutine.c
  ${runtime_sources})
# Its signal handlers stay installed, so its code must stay loaded.
target_link_options(tickyard_tickyard PRIVATE LINKER:-z,nodelete)
# A handler's frame, however large, then meets its stack's guard. Clang has this on x86 alone.
target_compile_options(tickyard_tickyard INTERFACE
  $<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>,$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>>:-fstack-clash-protection>)
target_link_libraries(tickyard_tickyard PRIVATE
  tickyard_timers PkgConfig::liburing PkgConfig::openssl ${WSLAY_LIBRARY} ${HTTP_PARSER_LIBRARY}
  PkgConfig::sqlite PkgConfig::protobuf_c PkgConfig::zlib Threads::Threads ${CMAKE_DL_LIBS})

# See common/part.h. It is built from the folder of its name.
function(tickyard_add_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(tickyard_${name} MODULE ${sources})
  target_link_libraries(tickyard_${name} PRIVATE tickyard_base ${ARGN})
  set_target_properties(tickyard_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tickyard)
  add_dependencies(tickyard_tickyard tickyard_${name})
  install(TARGETS tickyard_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickyard)
endfunction()

pkg_check_modules(libnats REQUIRED IMPORTED_TARGET libnats>=3.4)
tickyard_add_part(nats PkgConfig::libnats Threads::Threads)

pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
tickyard_add_part(postgresql PkgConfig::libpq PkgConfig::zlib)

pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
add_executable(tickyard_layouts compare_layouts/difference.c compare_layouts/main.c
                                compare_layouts/structs.c)
target_link_libraries(tickyard_layouts PRIVATE tickyard_base PkgConfig::libdw)
set_target_properties(tickyard_layouts PROPERTIES OUTPUT_NAME compare-layouts
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tickyard)
add_dependencies(tickyard_tickyard tickyard_layouts)
install(TARGETS tickyard_layouts DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickyard)
