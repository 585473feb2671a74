# The fuzz targets. They are one program, so that the product is compiled and linked once.
find_package(PkgConfig REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
set(cli ${PROJECT_SOURCE_DIR}/admin/cli)
set(console ${PROJECT_SOURCE_DIR}/admin/console)
set(http ${PROJECT_SOURCE_DIR}/modules/services/http)

# Any compiler can build this much, so a build of the tests tells the linter its flags.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/modules/gameplay/include
  PRIVATE . ${cli} ${cli}/.. ${PROJECT_SOURCE_DIR}/modules/gameplay ${http})
target_link_libraries(fuzz_targets PUBLIC tickyard_requests tickyard_timers)
tickyard_add_proto(fuzz_targets ../support/purse.proto ../e2e/fixtures/hero.proto
                   ../e2e/fixtures/deed.proto ../e2e/fixtures/forge.proto ../sim/town.proto
                   tickyard/http.proto)
if(NOT TICKYARD_FUZZ)
  return()
endif()

file(GLOB http_sources CONFIGURE_DEPENDS ${http}/text/*.c)
target_sources(fuzz_targets PRIVATE ${http_sources} ${http}/routes/reader.c ${http}/routes/secrets.c)

file(GLOB cli_sources CONFIGURE_DEPENDS ${cli}/sim/*.c)
foreach(name arguments config config_file config_node config_options config_read document loading number)
  list(APPEND cli_sources ${cli}/${name}.c)
endforeach()
add_library(fuzz_cli OBJECT ${cli_sources})
target_include_directories(fuzz_cli PRIVATE ${cli} ${cli}/.. ${PROJECT_SOURCE_DIR}/modules/gameplay/include)
target_link_libraries(fuzz_cli PRIVATE tickyard_input tickyard_base)

# Without the page, the build needs no npm.
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS ${console}/*.c)
list(REMOVE_ITEM console_sources ${console}/assets.c)
add_library(fuzz_console OBJECT ${console_sources})
target_include_directories(fuzz_console PRIVATE ${console})
target_link_libraries(fuzz_console PRIVATE tickyard_protobuf)

# The libraries' objects, since the targets call what the libraries hide.
add_executable(fuzz $<TARGET_OBJECTS:tickyard_tickyard> $<TARGET_OBJECTS:tickyard_game>
  $<TARGET_OBJECTS:tickyard_mesh>)
target_link_libraries(fuzz PRIVATE fuzz_targets fuzz_cli fuzz_console
  ${liburing_LDFLAGS} ${openssl_LDFLAGS} ${sqlite_LDFLAGS} ${zlib_LDFLAGS} ${expat_LDFLAGS} ${protobuf_c_LDFLAGS} ${WSLAY_LIBRARY}
  ${HTTP_PARSER_LIBRARY} ${CSV_LIBRARY} ${libzip_LDFLAGS} ${CIVETWEB_LIBRARY}
  ${RECAST_LIBRARY} ${DETOUR_LIBRARY} sodium utf8proc m)
set_target_properties(fuzz PROPERTIES LINKER_LANGUAGE CXX)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
foreach(name socket dlopen open fopen opendir getaddrinfo tyd_runtime_back_up
             build_find signals_install # fence.c
             mg_get_header mg_printf mg_read mg_write semaphore_wait_until # targets/query.c
             file_notes_read flat_create # targets/map.c
             job_await_to_end) # targets/record.c
  target_link_options(fuzz PRIVATE LINKER:--wrap=${name})
endforeach()
