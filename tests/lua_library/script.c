/* Stands in for the runtime. */
#include "script.h"

#include <criterion/criterion.h>
#include <lualib.h>
#include <stdio.h>

#include "base/coroutine.h"
#include "base/random.h"

enum { HANDLER_STACK = 256 << 10, SCRIPT_SCALE = 100000 };

struct handler {
    coroutine stack;
    lua_State *thread;
    bool is_done;
    int outcome;
};

static struct vm vm;
static struct handler *running;
static random_source source;

static uint64_t draw(lua_State *L) {
    return random_next(&source);
}

static tyd_wall_time wall_now(lua_State *L) {
    return TYD_SEC(1700000000) + TYD_MS(250);
}

static void print(lua_State *L, const char *line, size_t size) {
    lua_pushlstring(L, line, size);
    lua_setglobal(L, "printed");
}

static void begin_budget(lua_State *L) {
    vm_begin(&vm, L, (uintptr_t)running->stack.own.bottom, 1);
}

static void handle(coroutine *stack) {
    struct handler *self = CONTAINER_OF(stack, struct handler, stack);
    begin_budget(self->thread);
    self->outcome = lua_pcall(self->thread, 0, 1, 0);
    self->is_done = true;
    for (;;) coroutine_yield(stack);
}

static int wait_in_c(lua_State *L) {
    vm_end(&vm);
    coroutine_yield(&running->stack);
    begin_budget(L);
    return 0;
}

static int go_on(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, lua_tothread(L, 1));
    struct handler *handler = running = lua_touserdata(L, -1);
    coroutine_resume(&handler->stack);
    vm_begin(&vm, L, 0, SCRIPT_SCALE);
    lua_settop(L, 1);
    if (!handler->is_done) return 1;

    lua_pushboolean(L, handler->outcome == LUA_OK);
    lua_xmove(handler->thread, L, 1);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, handler->thread);
    coroutine_free(&handler->stack);
    return 2;
}

static int start(lua_State *L) {
    lua_State *thread = lua_newthread(L);
    lua_insert(L, 1);
    lua_xmove(L, thread, 1);
    struct handler *handler = lua_newuserdatauv(L, sizeof *handler, 0);
    *handler = (struct handler){.thread = thread};
    CHECK(coroutine_init(&handler->stack, HANDLER_STACK, 0, handle));
    lua_rawsetp(L, LUA_REGISTRYINDEX, thread);
    return go_on(L);
}

static int test(lua_State *L) {
    if (lua_pcall(L, 0, 0, 0) != LUA_OK)
        cr_expect_fail("%s: %s", lua_tostring(L, 1), luaL_tolstring(L, -1, NULL));
    lua_gc(L, LUA_GCCOLLECT);
    return 0;
}

static int collect(lua_State *L) {
    lua_gc(L, LUA_GCCOLLECT);
    return 0;
}

static int userdata(lua_State *L) {
    lua_newuserdatauv(L, 3, 2);
    return 1;
}

static int open_and_run(lua_State *L) {
    static const luaL_Reg stock[] = {{"coroutine", luaopen_coroutine},
                                     {"os", luaopen_os},
                                     {"string", luaopen_string},
                                     {"table", luaopen_table}};
    static const luaL_Reg helpers[] = {
        {"collect", collect},   {"go_on", go_on},    {"start", start}, {"test", test},
        {"userdata", userdata}, {"wait", wait_in_c}, {NULL, NULL},
    };
    static const struct library_host host = {draw, wall_now, print};

    lua_newtable(L);
    for (size_t i = 0; i < COUNT_OF(stock); i++) {
        lua_pushcfunction(L, stock[i].func);
        lua_call(L, 0, 1);
        lua_setfield(L, -2, stock[i].name);
    }
    library_push(L, &host);
    cr_assert_eq(lua_gettop(L), 3);
    luaL_setfuncs(L, helpers, 0);
    lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_setglobal(L, "stock");
    lua_pushboolean(L, vm.def.counts);
    lua_setglobal(L, "counts");

    if (luaL_dofile(L, SCRIPTS "/checks.lua") || luaL_loadfile(L, lua_tostring(L, 1)))
        return lua_error(L);
    vm_begin(&vm, L, 0, SCRIPT_SCALE);
    lua_call(L, 0, 1);
    return 1;
}

char *run_script(const char *name, vm_def def) {
    setenv("TZ", "UTC", true); /* for the stock `os` */
    def.heap_limit = (size_t)1 << 30;
    source = (random_source){0};
    cr_assert(vm_open(&vm, def));
    lua_pushcfunction(vm.main, open_and_run);
    lua_pushfstring(vm.main, "%s/%s.lua", SCRIPTS, name);
    int outcome = lua_pcall(vm.main, 1, 1, 0);
    char *text = strdup(luaL_tolstring(vm.main, -1, NULL));
    vm_close(&vm);
    cr_assert_eq(outcome, LUA_OK, "%s", text);
    return text;
}
