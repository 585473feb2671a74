/* What is left out of the library, and why. */
#include "library/absent.h"

#include <string.h>

#include "library/support.h"

static const char files[] = "files would block the core";
static const char code[] = "code comes only from a module's files, by require";
static const char process[] = "it would act on the whole server";
static const char insides[] = "it could get round the limits on scripts";

static const struct {
    const char *name;
    const char *why;
} absent[] = {
    {"dofile", code},
    {"io", files},
    {"load", code},
    {"loadfile", code},
    {"package", code},
    {"warn", "print writes to the log"},
    {"debug.debug", insides},
    {"debug.gethook", insides},
    {"debug.getinfo", insides},
    {"debug.getlocal", insides},
    {"debug.getmetatable", insides},
    {"debug.getregistry", insides},
    {"debug.getupvalue", insides},
    {"debug.getuservalue", insides},
    {"debug.setcstacklimit", insides},
    {"debug.sethook", insides},
    {"debug.setlocal", insides},
    {"debug.setmetatable", insides},
    {"debug.setupvalue", insides},
    {"debug.setuservalue", insides},
    {"debug.upvalueid", insides},
    {"debug.upvaluejoin", insides},
    {"math.randomseed", "the server seeds math.random, so that a simulation can be replayed"},
    {"os.execute", "another program would block the core"},
    {"os.exit", "it would end the whole server"},
    {"os.getenv", "a module is configured by its settings"},
    {"os.remove", files},
    {"os.rename", files},
    {"os.setlocale", process},
    {"os.tmpname", files},
    {"string.dump", code},
};

const char *library_why_absent(const char *name) {
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        if (strcmp(absent[i].name, name) == 0) return absent[i].why;
    }
    return NULL;
}

static int refuse(lua_State *L) {
    const char *name = lua_tostring(L, lua_upvalueindex(1));
    return luaL_error(L, "%s is left out: %s", name, library_why_absent(name));
}

/* A global is nil. A library's function fails only when it is called, since code often begins by
 * copying functions to locals, whether it will need them or not. */
void library_leave_out(lua_State *L) {
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        const char *name = absent[i].name, *dot = strchr(name, '.');
        if (!dot) {
            lua_pushnil(L);
            lua_setfield(L, -2, name);
            continue;
        }
        lua_pushlstring(L, name, (size_t)(dot - name));
        lua_rawget(L, -2);
        lua_pushstring(L, name);
        lua_pushcclosure(L, refuse, 1);
        lua_setfield(L, -2, dot + 1);
        lua_pop(L, 1);
    }
}
