# Fails allocations in a short game. It has a malloc of its own, as the sanitizers do.
if(TICKYARD_SANITIZE)
  return()
endif()

add_executable(allocations main.c annex.c game.c scarcity.c ../arena/guest.c ../arena/wish.c
  ../../admin/bots/mirror.c)
target_include_directories(allocations PRIVATE ../.. ../../admin)
tickyard_add_proto(allocations ${arena_protocol})
target_compile_definitions(allocations PRIVATE TABLES="${CMAKE_CURRENT_SOURCE_DIR}/tables")
target_link_libraries(allocations PRIVATE tickyard::game tickyard_common ${CMAKE_DL_LIBS})
set_target_properties(allocations PROPERTIES ENABLE_EXPORTS ON INTERPROCEDURAL_OPTIMIZATION OFF)
add_dependencies(allocations tickyard_modules)
add_test(NAME allocations COMMAND allocations sample)

# The runtime again, with pools that can fail. Only the soak builds it, and loads it in front.
get_target_property(sources tickyard_tickyard SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/core/ REGEX "^[^/]")
add_library(scarce_runtime MODULE EXCLUDE_FROM_ALL ${sources}
  ${PROJECT_SOURCE_DIR}/core/base/buffer.c ${PROJECT_SOURCE_DIR}/core/wheel/timers.c)
foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
  set_property(TARGET scarce_runtime PROPERTY ${property}
               $<TARGET_PROPERTY:tickyard_tickyard,${property}>)
endforeach()
target_compile_options(scarce_runtime PRIVATE -Og -include ${CMAKE_CURRENT_SOURCE_DIR}/pools.h)
target_link_libraries(scarce_runtime PRIVATE tickyard_timers ${WSLAY_LIBRARY} ${HTTP_PARSER_LIBRARY}
  ${liburing_LINK_LIBRARIES} ${openssl_LINK_LIBRARIES} ${sqlite_LINK_LIBRARIES}
  ${zlib_LINK_LIBRARIES} ${protobuf_c_LINK_LIBRARIES})
set_target_properties(scarce_runtime PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF INTERPROCEDURAL_OPTIMIZATION OFF)

add_test(NAME scarce_runtime CONFIGURATIONS soak
         COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target scarce_runtime)
add_test(NAME soak.allocations CONFIGURATIONS soak COMMAND allocations)
set_tests_properties(scarce_runtime PROPERTIES FIXTURES_SETUP scarce_runtime)
set_tests_properties(soak.allocations PROPERTIES LABELS soak TIMEOUT 3600
  FIXTURES_REQUIRED scarce_runtime ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:scarce_runtime>)
