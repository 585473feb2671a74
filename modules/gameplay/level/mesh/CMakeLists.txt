# Meshes. See common/part.h: the gameplay library loads this for the first of them.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# They have no pkg-config file.
find_library(RECAST_LIBRARY Recast REQUIRED)
find_library(DETOUR_LIBRARY Detour REQUIRED)
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(tickyard_mesh MODULE ${sources})
target_include_directories(tickyard_mesh PRIVATE ../.. ../../include)
target_include_directories(tickyard_mesh SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
target_compile_options(tickyard_mesh PRIVATE -ffp-contract=off -fno-math-errno
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_libraries(tickyard_mesh PRIVATE
  tickyard::tickyard tickyard_input ${RECAST_LIBRARY} ${DETOUR_LIBRARY} PkgConfig::zlib m)
set_target_properties(tickyard_mesh PROPERTIES OUTPUT_NAME mesh PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tickyard INSTALL_RPATH "$ORIGIN/..")
add_dependencies(tickyard_game tickyard_mesh)
install(TARGETS tickyard_mesh DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickyard)
