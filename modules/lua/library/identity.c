/* Gives objects numbers in place of their addresses, which differ between runs of a simulation. */
#include "library/identity.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "library/support.h"

static uint64_t hash_string(lua_State *L, int index) {
    size_t size;
    const char *text = lua_tolstring(L, index, &size);
    spend(L, size / BYTES_IN_STEP);
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + at, MIN(sizeof word, size - at));
        hash = hash_mix(hash ^ word);
    }
    return hash;
}

/* A C function with no upvalue is only an address, but its place in its file doesn't change. */
static uint64_t function_identity(lua_State *L, int index) {
    const void *address = lua_topointer(L, index);
    if (!lua_iscfunction(L, index)) return lua_heap_number(address);
    if (lua_getupvalue(L, index, 1)) {
        lua_pop(L, 1);
        return lua_heap_number(address);
    }
    Dl_info file;
    if (!dladdr(address, &file)) return (uintptr_t)address;
    const char *name = strrchr(file.dli_fname, '/');
    return hash_text(name ? name + 1 : file.dli_fname) << 32 |
           ((uintptr_t)address - (uintptr_t)file.dli_fbase);
}

static uint64_t number_identity(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return (uint64_t)lua_tointeger(L, index);
    uint64_t bits;
    memcpy(&bits, &(double){lua_tonumber(L, index)}, sizeof bits);
    return bits;
}

uint64_t library_identity(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNUMBER: return number_identity(L, index);
    case LUA_TSTRING: return hash_string(L, index);
    case LUA_TTABLE: return lua_heap_number(lua_topointer(L, index));
    case LUA_TFUNCTION: return function_identity(L, index);
    case LUA_TTHREAD: return lua_heap_number(lua_getextraspace(lua_tothread(L, index)));
    case LUA_TUSERDATA:
        return lua_heap_userdata_number(lua_touserdata(L, index), lua_rawlen(L, index));
    case LUA_TLIGHTUSERDATA: return (uintptr_t)lua_touserdata(L, index);
    default: return (uint64_t)lua_toboolean(L, index);
    }
}

/* What "%p" shows. */
static const char *push_address(lua_State *L, int index) {
    if (!lua_topointer(L, index)) return lua_pushliteral(L, "(null)");
    char text[sizeof "0x" + 16];
    snprintf(text, sizeof text, "0x%08" PRIx64, library_identity(L, index));
    return lua_pushstring(L, text);
}

static bool would_show_address(lua_State *L, int index) {
    if (!lua_topointer(L, index) || lua_type(L, index) == LUA_TSTRING) return false;
    if (luaL_getmetafield(L, index, "__tostring") == LUA_TNIL) return true;
    lua_pop(L, 1);
    return false;
}

void library_push_text(lua_State *L, int index) {
    if (!vm_of(L)->def.is_replayed || !would_show_address(L, index)) {
        luaL_tolstring(L, index, NULL);
        return;
    }
    int top = lua_gettop(L);
    bool is_named = luaL_getmetafield(L, index, "__name") == LUA_TSTRING;
    const char *kind = is_named ? lua_tostring(L, -1) : luaL_typename(L, index);
    lua_pushfstring(L, "%s: %s", kind, push_address(L, index));
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + 1);
}

static NOINLINE void change_format(lua_State *L, size_t at, char letter) {
    size_t size;
    const char *format = lua_tolstring(L, 1, &size);
    luaL_Buffer changed;
    luaL_buffinit(L, &changed);
    luaL_addlstring(&changed, format, size);
    luaL_buffaddr(&changed)[at] = letter;
    luaL_pushresult(&changed);
    lua_replace(L, 1);
    spend(L, size / BYTES_IN_STEP);
}

/* Turns into strings the arguments whose addresses string.format would show. */
static void hide_addresses(lua_State *L) {
    size_t size;
    const char *format = luaL_checklstring(L, 1, &size);
    int last = lua_gettop(L);
    for (size_t at = 0, argument = 2; at < size && (int)argument <= last; at++) {
        if (format[at] != '%' || format[++at] == '%') continue;
        at += strspn(format + at, "-+ #0123456789.");
        int index = (int)argument++;
        if (format[at] == 's' && would_show_address(L, index)) {
            library_push_text(L, index);
            lua_replace(L, index);
        } else if (format[at] == 'p') {
            push_address(L, index);
            lua_replace(L, index);
            change_format(L, at, 's');
            format = lua_tostring(L, 1);
        }
    }
}

int library_format(lua_State *L) {
    vm_check_stack(L);
    if (vm_of(L)->def.is_replayed) hide_addresses(L);
    return call_stock(L);
}
