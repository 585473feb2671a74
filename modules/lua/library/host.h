/* What the library asks of whoever runs the code. */
#pragma once

#include <lua.h>
#include <tickyard/base.h>

/* Each may raise an error. */
struct library_host {
    uint64_t (*random)(lua_State *L); /* any 64 bits */
    tyd_wall_time (*wall_now)(lua_State *L);
    void (*print)(lua_State *L, const char *line, size_t size);
};
