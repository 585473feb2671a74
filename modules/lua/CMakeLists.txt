# Lua modules. See common/part.h: the runtime loads this for the first of them.

find_package(PkgConfig REQUIRED)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)

# A message is dozens of small calls into Lua.
add_compile_options(-fno-plt)

file(GLOB sources CONFIGURE_DEPENDS vm/*.c library/*.c)
add_library(tickyard_lua_vm STATIC ${sources})
target_include_directories(tickyard_lua_vm PUBLIC .)
target_link_libraries(tickyard_lua_vm PUBLIC tickyard_base PkgConfig::lua m)

# Messages as tables, and the schemas that they go by.
file(GLOB sources CONFIGURE_DEPENDS codec/*.c load/*.c)
add_library(tickyard_lua_load STATIC ${sources})
target_link_libraries(tickyard_lua_load PUBLIC tickyard_lua_vm tickyard_schema tickyard_input)

pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
file(GLOB sources CONFIGURE_DEPENDS run/*.c api/*.c describe/*.c game/*.c part/*.c)
add_library(tickyard_lua MODULE ${sources})
target_link_libraries(tickyard_lua PRIVATE tickyard_lua_load tickyard::game PkgConfig::crypto)
target_include_directories(tickyard_lua PRIVATE ../gameplay)
if(NOT TICKYARD_SANITIZE)
  target_link_options(tickyard_lua PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(tickyard_lua PROPERTIES OUTPUT_NAME lua PREFIX "" INSTALL_RPATH "$ORIGIN/.."
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tickyard)
add_dependencies(tickyard_modules tickyard_lua)
install(TARGETS tickyard_lua DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickyard)
