/* Keys and values, and transactions. */
#include <tickyard/persistent.h>
#include <tickyard/store.h>
#include <tickyard/transaction.h>

#include "api/api.h"
#include "run/saved.h"

static tyd_status exchange(lua_State *L, const tyd_store_def *def, tyd_bytes *result) {
    struct run *run = run_of(L);
    run_pause(L, run);
    tyd_status status = tyd_store_call(run->ctx, def, result);
    run_go_on(L, run);
    if (status != TYD_NOT_FOUND) status_check(L, status, "the store");
    return status;
}

static int get(lua_State *L) {
    tyd_bytes result;
    tyd_entry entry = {.version = TYD_ABSENT};
    bool is_there = exchange(L, &(tyd_store_def){.key = argument_bytes(L, 1)}, &result) == TYD_OK &&
                    tyd_store_next(&result, &entry);
    is_there ? (void)lua_pushlstring(L, entry.value.data, entry.value.size) : lua_pushnil(L);
    lua_pushinteger(L, (lua_Integer)entry.version);
    return 2;
}

static int write_all(lua_State *L, const tyd_change *changes, size_t count) {
    tyd_bytes result;
    tyd_entry entry;
    exchange(L, &(tyd_store_def){TYD_STORE_WRITE, .changes = {changes, count}}, &result);
    return push_id(L, tyd_store_next(&result, &entry) ? entry.version : 0);
}

static int put(lua_State *L) {
    return write_all(L, &(tyd_change){argument_bytes(L, 1), .value = argument_bytes(L, 2)}, 1);
}

static int erase(lua_State *L) {
    return write_all(L, &(tyd_change){argument_bytes(L, 1), .kind = TYD_DELETE}, 1);
}

/* Other actors run during the wait, and could change the list, so its strings are held here. */
static int write_list(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    luaL_argcheck(L, count > 0 && count <= TYD_BATCH_MAX, 1, "a write has 1 to 1,000 changes");
    tyd_change *changes = lua_newuserdatauv(L, count * sizeof *changes, 0);
    luaL_checkstack(L, 3 * (int)count + LUA_MINSTACK, NULL);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        options each = options_at(L, -1, "key value delete if_version", NULL);
        option_push(each, "key");
        bool has_value = option_push(each, "value") != LUA_TNIL,
             deletes = option_flag(each, "delete");
        changes[i] =
            (tyd_change){option_bytes(each, "key"), option_bytes(each, "value"),
                         (uint64_t)option_integer(each, "if_version", INT64_MIN, INT64_MAX),
                         deletes     ? TYD_DELETE
                         : has_value ? TYD_PUT
                                     : TYD_CHECK};
        if (deletes == has_value && (deletes || !changes[i].if_version))
            vm_raise(L, "change %d needs a value, or `delete`, or only an if_version", (int)i + 1);
    }
    return write_all(L, changes, count);
}

static int scan(lua_State *L) {
    tyd_bytes prefix = argument_bytes(L, 1), result;
    options given = options_at(L, 2, "after limit", NULL);
    option_push(given, "after");
    tyd_store_def def = {TYD_STORE_SCAN, (uint16_t)option_integer(given, "limit", 1, TYD_BATCH_MAX),
                         .key = prefix, .after = option_bytes(given, "after")};
    exchange(L, &def, &result);
    lua_newtable(L);
    lua_Integer count = 0;
    for (tyd_entry entry; tyd_store_next(&result, &entry); lua_rawseti(L, -2, ++count)) {
        lua_createtable(L, 0, 3);
        lua_pushlstring(L, entry.key.data, entry.key.size);
        lua_setfield(L, -2, "key");
        lua_pushlstring(L, entry.value.data, entry.value.size);
        lua_setfield(L, -2, "value");
        set_id_field(L, "version", entry.version);
    }
    return 1;
}

/* The stack of `transact` has its function, its id, and this. */
enum { TRACER = 3 };

static int call_and_write_back(lua_State *L) {
    tyd_status status = run_call(L, 0);
    status_check(L, status, "the transaction");
    if (lua_isboolean(L, -1) && !lua_toboolean(L, -1)) run_refuse_result(L);
    saved_write_back(L, run_of(L));
    return 1;
}

typedef struct {
    lua_State *L;
    struct run *run;
    bool has_failed; /* its error is on the stack, and otherwise its result, if it has run */
} transaction_call;

/* The runtime undoes the saved message after a failure, and may then run this again. */
static tyd_status run_transaction(tyd_ctx *ctx, void *data) {
    transaction_call *self = data;
    lua_State *L = self->L;
    run_go_on(L, self->run);
    lua_settop(L, TRACER);
    lua_pushcfunction(L, call_and_write_back);
    lua_pushvalue(L, 1);
    self->has_failed = lua_pcall(L, 1, 1, TRACER) != LUA_OK;
    tyd_status status = self->has_failed ? errors_outcome(L) : TYD_OK;
    run_suspend(self->run);
    return status;
}

static int transact(lua_State *L) {
    transaction_call call = {L, run_of(L), false};
    luaL_checktype(L, 1, LUA_TFUNCTION);
    tyd_bytes id = lua_isnoneornil(L, 2) ? TYD_NO_BODY : argument_bytes(L, 2);
    luaL_argcheck(L, !id.data || id.size > 0, 2, "an id can't be empty");
    lua_settop(L, 2);
    lua_pushcfunction(L, errors_trace);
    vm_check_stack(L);
    run_pause(L, call.run);
    tyd_status status =
        tyd_transact(call.run->ctx, &(tyd_transaction_def){run_transaction, &call, id});
    run_go_on(L, call.run);
    if (status == TYD_OK) return call.has_failed ? 0 : lua_gettop(L) - TRACER;
    saved_forget(L, call.run, true);
    if (call.has_failed && !errors_is_unwinding(call.run->ctx, status)) lua_error(L);
    status_raise(L, status, "the transaction");
}

static int has_committed(lua_State *L) {
    struct run *run = run_of(L);
    tyd_bytes id = argument_bytes(L, 1);
    run_pause(L, run);
    tyd_status status = tyd_transaction_outcome(run->ctx, id);
    run_go_on(L, run);
    return status_push_found(L, status, "the transaction's outcome");
}

static int is_stored(lua_State *L) {
    struct run *run = run_of(L);
    const char *type = luaL_checkstring(L, 1);
    tyd_bytes key = argument_bytes(L, 2);
    bool is_there;
    run_pause(L, run);
    tyd_status status = tyd_actor_is_stored(run->ctx, type, key, &is_there);
    run_go_on(L, run);
    status_check(L, status, type);
    lua_pushboolean(L, is_there);
    return 1;
}

static int save(lua_State *L) {
    struct run *run = run_of(L);
    run_pause(L, run);
    tyd_status status = tyd_save(run->ctx);
    run_go_on(L, run);
    status_check(L, status, "save");
    return 0;
}

static void open_store(lua_State *L) {
    static const luaL_Reg store[] = {{"get", get},          {"put", put},   {"delete", erase},
                                     {"write", write_list}, {"scan", scan}, {0}};
    api_add(L, "store", store);
    api_add(L, NULL,
            (luaL_Reg[]){{"transact", transact},
                         {"has_committed", has_committed},
                         {"is_stored", is_stored},
                         {"save", save},
                         {0}});
}

const struct lua_binding store_binding = {.open = open_store};
