/* What running code can learn and tell: time, settings, the log, metrics, and refusals. */
#include <tickyard/calendar.h>
#include <tickyard/cluster.h>

#include "api/api.h"
#include "codec/plain.h"

enum { STEPS_TO_COPY = 10 };

static int now(lua_State *L) {
    push_seconds(L, tyd_now(ctx_of(L)));
    return 1;
}

static int wall_now(lua_State *L) {
    push_seconds(L, tyd_wall_now(ctx_of(L)));
    return 1;
}

static int core_index(lua_State *L) {
    lua_pushinteger(L, tyd_core_index(ctx_of(L)));
    return 1;
}

static int core_count(lua_State *L) {
    lua_pushinteger(L, tyd_core_count(ctx_of(L)));
    return 1;
}

static int node_number(lua_State *L) {
    lua_pushinteger(L, tyd_node_number(ctx_of(L)));
    return 1;
}

static int is_shutting_down(lua_State *L) {
    lua_pushboolean(L, tyd_is_shutting_down(ctx_of(L)));
    return 1;
}

static int is_simulated(lua_State *L) {
    lua_pushboolean(L, tyd_is_simulated(ctx_of(L)));
    return 1;
}

static int message(lua_State *L) {
    const tyd_msg *msg = tyd_message(ctx_of(L));
    if (!msg) return push_id(L, 0);
    lua_createtable(L, 0, 4);
    set_id_field(L, "sender", msg->sender.bits);
    set_id_field(L, "client", msg->client.bits);
    set_id_field(L, "timer", msg->timer.bits);
    set_id_field(L, "step", msg->timer.bits ? msg->step + 1U : 0);
    put_integer(L, "missed", msg->missed);
    return 1;
}

static int module_state(lua_State *L) {
    const char *name = run_of(L)->build->def.name;
    push_kept(L, KEPT_MODULE_STATES);
    luaL_getsubtable(L, -1, name);
    return 1;
}

static int setting(lua_State *L) {
    const struct run *run = run_of(L);
    const char *name = luaL_checkstring(L, 1);
    for (size_t i = 0; i < run->build->def.settings.count; i++) {
        const tyd_setting_def *each = &run->build->def.settings.items[i];
        if (strcmp(each->name, name) != 0) continue;
        if (each->kind == TYD_INTEGER) {
            lua_pushinteger(L, tyd_setting_integer(run->ctx, name));
        } else if (each->kind == TYD_BOOLEAN) {
            lua_pushboolean(L, tyd_setting_integer(run->ctx, name) != 0);
        } else {
            lua_pushstring(L, tyd_setting_text(run->ctx, name));
        }
        return 1;
    }
    vm_raise(L, "the module declares no setting \"%s\"", name);
}

static int log_at(lua_State *L, tyd_log_level level) {
    int count = lua_gettop(L);
    vm_check_stack(L);
    luaL_checkstack(L, 2 * count + 1, NULL);
    for (int i = 1; i <= count; i++) {
        lua_pushstring(L, i > 1 ? " " : "");
        luaL_tolstring(L, i, NULL);
    }
    lua_concat(L, 2 * count);
    tyd_log(ctx_of(L), level, "%s", lua_tostring(L, -1));
    return 0;
}

static int log_debug(lua_State *L) {
    return log_at(L, TYD_LOG_DEBUG);
}

static int log_info(lua_State *L) {
    return log_at(L, TYD_LOG_INFO);
}

static int log_warning(lua_State *L) {
    return log_at(L, TYD_LOG_WARNING);
}

static int log_error(lua_State *L) {
    return log_at(L, TYD_LOG_ERROR);
}

static int measure(lua_State *L, tyd_status (*act)(tyd_ctx *ctx, size_t metric, int64_t value),
                   lua_Integer value) {
    const struct run *run = run_of(L);
    const char *name = luaL_checkstring(L, 1);
    for (size_t i = 0; i < run->build->def.metrics.count; i++) {
        if (strcmp(run->build->def.metrics.items[i].name, name) != 0) continue;
        status_check(L, act(run->ctx, i, value), name);
        return 0;
    }
    vm_raise(L, "the module declares no metric \"%s\"", name);
}

static int metric_add(lua_State *L) {
    return measure(L, tyd_metric_add, luaL_optinteger(L, 2, 1));
}

static int metric_set(lua_State *L) {
    return measure(L, tyd_metric_set, luaL_checkinteger(L, 2));
}

static int metric_observe(lua_State *L) {
    return measure(L, tyd_metric_observe, luaL_checkinteger(L, 2));
}

static int report_reload(lua_State *L) {
    const char *what = luaL_checkstring(L, 1), *fault = luaL_optstring(L, 2, NULL);
    luaL_argcheck(L, tyd_report_reload(run_of(L)->ctx, what, fault) == TYD_OK, 1, "it is empty");
    return 0;
}

static int refuse(lua_State *L) {
    status_raise(L, lua_isnoneornil(L, 1) ? TYD_REFUSED : status_at(L, 1), "refuse");
}

/* As pcall, but a fault of the code goes on, and so does the runtime's order to unwind. */
static int try_call(lua_State *L) {
    const struct run *run = run_of(L);
    luaL_checkany(L, 1);
    vm_check_stack(L);
    lua_pushcfunction(L, errors_trace);
    lua_insert(L, 1);
    bool has_succeeded = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1) == LUA_OK;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_pushboolean(L, has_succeeded);
    lua_replace(L, 1);
    if (has_succeeded) return lua_gettop(L);
    tyd_status status = errors_carried_status(L);
    if (status == TYD_OK || errors_is_unwinding(run->ctx, status) || vm_is_doomed(L)) lua_error(L);
    lua_pop(L, 1);
    status_push(L, status);
    return 2;
}

/* The second argument has the tables that are done, each with its copy. */
static int copy_value(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 1);
    if (!lua_istable(L, 1) || lua_rawget(L, 2) != LUA_TNIL) return 1;
    vm_check_stack(L);
    lua_pushvalue(L, 1);
    bool keeps_metatable = !plain_replace_stand_in(L);
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, -2);
    lua_rawset(L, 2);
    for (lua_pushnil(L); lua_next(L, -3); lua_rawset(L, -4)) {
        vm_spend(L, STEPS_TO_COPY);
        lua_pushvalue(L, -2);
        lua_pushcfunction(L, copy_value);
        lua_rotate(L, -3, -1);
        lua_pushvalue(L, 2);
        lua_call(L, 2, 1);
    }
    if (keeps_metatable && lua_getmetatable(L, 1)) lua_setmetatable(L, -2);
    return 1;
}

static int copy(lua_State *L) {
    lua_settop(L, 1);
    lua_newtable(L);
    return copy_value(L);
}

static void open_context(lua_State *L) {
    static const luaL_Reg functions[] = {{"now", now},
                                         {"wall_now", wall_now},
                                         {"core_index", core_index},
                                         {"core_count", core_count},
                                         {"node_number", node_number},
                                         {"is_shutting_down", is_shutting_down},
                                         {"is_simulated", is_simulated},
                                         {"message", message},
                                         {"module_state", module_state},
                                         {"setting", setting},
                                         {"report_reload", report_reload},
                                         {"refuse", refuse},
                                         {"try", try_call},
                                         {"copy", copy},
                                         {0}};
    static const luaL_Reg log[] = {{"debug", log_debug},
                                   {"info", log_info},
                                   {"warning", log_warning},
                                   {"error", log_error},
                                   {0}};
    api_add(L, NULL, functions);
    api_add(L, "log", log);
    api_add(
        L, "metric",
        (luaL_Reg[]){{"add", metric_add}, {"set", metric_set}, {"observe", metric_observe}, {0}});
}

const struct lua_binding context_binding = {.open = open_context};
