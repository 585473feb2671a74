# Lua modules. See core/base/part.h: the runtime loads this for the first of them.

find_package(PkgConfig REQUIRED)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)

file(GLOB sources CONFIGURE_DEPENDS vm/*.c library/*.c)
add_library(tickyard_lua_vm STATIC ${sources})
target_include_directories(tickyard_lua_vm PUBLIC .)
target_link_libraries(tickyard_lua_vm PUBLIC tickyard_base PkgConfig::lua m)
