/* Coroutines that the budget follows. A script gets only those that scripts have made. */
#include "library/coroutines.h"

#include "library/support.h"

/* Has the coroutines of scripts as weak keys. */
#define MADE lua_upvalueindex(1)

enum { STEPS_IN_SWITCH = 8 };

/* Lua counts nested C calls afresh in a thread that it closes, so all 200 must fit once more. */
enum { STACK_TO_CLOSE = 64 << 10 };

typedef enum { RUNNING, SUSPENDED, NORMAL, DEAD } status;
static const char *const status_names[] = {"running", "suspended", "normal", "dead"};

/* What a coroutine is resumed with just before it is closed. */
static char closing;

/* One that waits in the middle of a C function is normal, like one that has resumed another. */
static status status_of(lua_State *L, lua_State *thread) {
    if (thread == L) return RUNNING;
    if (lua_status(thread) != LUA_OK) return lua_status(thread) == LUA_YIELD ? SUSPENDED : DEAD;
    if (lua_getstack(thread, 0, &(lua_Debug){0})) return NORMAL;
    return lua_gettop(thread) > 0 ? SUSPENDED : DEAD;
}

static bool is_made_by_script(lua_State *L, int index) {
    lua_pushvalue(L, index);
    bool is_made = lua_rawget(L, MADE) != LUA_TNIL;
    lua_pop(L, 1);
    return is_made;
}

static lua_State *check_coroutine(lua_State *L) {
    luaL_argexpected(L, lua_isthread(L, 1), 1, "thread");
    luaL_argcheck(L, is_made_by_script(L, 1), 1, "it is a thread of the server's");
    return lua_tothread(L, 1);
}

static int create(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_State *thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushvalue(L, -1);
    lua_pushboolean(L, true);
    lua_rawset(L, MADE);
    return 1;
}

static int refuse(lua_State *L, const char *why) {
    lua_pushstring(L, why);
    return -1;
}

/* Resumes a thread with the last `count` values. Returns how many it has pushed in their place, or
 * pushes an error and returns -1. */
static int run(lua_State *L, lua_State *thread, int count) {
    spend(L, STEPS_IN_SWITCH + (size_t)count);
    status now = status_of(L, thread);
    if (now == DEAD) return refuse(L, "cannot resume dead coroutine");
    if (now != SUSPENDED) return refuse(L, "cannot resume non-suspended coroutine");
    if (spare_stack(L) < 0) return refuse(L, "C stack overflow");
    if (!lua_checkstack(thread, count)) return refuse(L, "too many arguments to resume");

    lua_xmove(L, thread, count);
    vm_switch(thread);
    int outcome = lua_resume(thread, L, count, &count);
    vm_switch(L);
    if (outcome != LUA_OK && outcome != LUA_YIELD) {
        lua_xmove(thread, L, 1);
        return -1;
    }
    if (!lua_checkstack(L, count + 1)) {
        lua_pop(thread, count);
        return refuse(L, "too many results to resume");
    }
    lua_xmove(thread, L, count);
    return count;
}

static int resume(lua_State *L) {
    int count = run(L, check_coroutine(L), lua_gettop(L) - 1);
    lua_pushboolean(L, count >= 0);
    count = count < 0 ? 2 : count + 1;
    lua_insert(L, -count);
    return count;
}

static int yield(lua_State *L);

/* When Lua 5.4.4 closes a thread that is inside xpcall, it goes on taking whatever is in that slot
 * of the stack for a message handler. So the thread first yields again, in a call that has none. */
static int after_yield(lua_State *L, int outcome, lua_KContext context) {
    if (lua_gettop(L) != 1 || lua_touserdata(L, 1) != &closing) return lua_gettop(L);
    lua_pushcfunction(L, yield);
    lua_pcallk(L, 0, 0, 0, 0, after_yield);
    return lua_error(L);
}

static int yield(lua_State *L) {
    return lua_yieldk(L, lua_gettop(L), 0, after_yield);
}

static int yield_if_made(lua_State *L) {
    if (!lua_isyieldable(L)) {
        lua_pushthread(L);
        if (!is_made_by_script(L, -1))
            return luaL_error(L, "attempt to yield from outside a coroutine");
        lua_pop(L, 1);
    }
    return yield(L);
}

static bool has_failed(lua_State *thread) {
    return lua_status(thread) != LUA_OK && lua_status(thread) != LUA_YIELD;
}

/* Closes the variables of a thread that is suspended or dead. If that or the thread has failed, it
 * pushes the error and returns false. */
static bool close_thread(lua_State *L, lua_State *thread) {
    if (spare_stack(L) < STACK_TO_CLOSE) luaL_error(L, "C stack overflow");
    if (lua_status(thread) == LUA_YIELD) {
        lua_pushlightuserdata(L, &closing);
        if (run(L, thread, 1) < 0) return false;
    }
    if (has_failed(thread) && vm_died_doomed(thread)) {
        lua_pushliteral(L, "cannot close a coroutine that was stopped at a limit");
        return false;
    }
    vm_switch(thread);
    int outcome = lua_resetthread(thread);
    vm_switch(L);
    if (outcome != LUA_OK) lua_xmove(thread, L, 1);
    return outcome == LUA_OK;
}

static int close_coroutine(lua_State *L) {
    lua_State *thread = check_coroutine(L);
    status now = status_of(L, thread);
    if (now == RUNNING || now == NORMAL)
        return luaL_error(L, "cannot close a %s coroutine", status_names[now]);
    bool is_closed = close_thread(L, thread);
    lua_pushboolean(L, is_closed);
    if (is_closed) return 1;
    lua_insert(L, -2);
    return 2;
}

static int call_wrapped(lua_State *L) {
    lua_State *thread = lua_tothread(L, lua_upvalueindex(1));
    int count = run(L, thread, lua_gettop(L));
    if (count >= 0) return count;
    if (has_failed(thread) && !vm_died_doomed(thread) && spare_stack(L) >= STACK_TO_CLOSE)
        close_thread(L, thread);
    if (lua_type(L, -1) == LUA_TSTRING && !vm_is_doomed(L)) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

static int wrap(lua_State *L) {
    create(L);
    lua_pushcclosure(L, call_wrapped, 1);
    return 1;
}

static int running(lua_State *L) {
    lua_pushthread(L);
    bool is_made = is_made_by_script(L, -1);
    if (!is_made) lua_pushnil(L);
    lua_pushboolean(L, !is_made);
    return 2;
}

void library_amend_coroutine(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"close", close_coroutine},
        {"create", create},
        {"resume", resume},
        {"running", running},
        {"wrap", wrap},
        {"yield", yield_if_made},
        {NULL, NULL},
    };
    library_push_weak_keyed(L);
    luaL_setfuncs(L, functions, 1);
}
