/* tickyard.effect, and the hooks that call its functions. */
#include <math.h>

#include "game/bindings.h"
#include "game/buffs.h"
#include "game/exports.h"
#include "run/selves.h"

#define EFFECT "effect"

typedef struct {
    const char *hook;
    const tyd_buff *buff;
    tyd_damage *damage; /* or NULL */
} occasion;

/* Before an extension starts and after it stops, a table made for it would never be dropped. */
static void put_self(lua_State *L, struct run *run) {
    if (!run->type) return;
    const tyd_ctx *ctx = run->ctx;
    bool is_started = part_is_running(ctx->shard, ctx->actor, ctx->handler->part);
    bool has_table = selves_get(L, run, KEPT_SELVES) != LUA_TNIL;
    lua_pop(L, 1);
    if (!is_started && !has_table) return;
    selves_push(L, run);
    lua_setfield(L, -2, "self");
}

static void push_own_buff(lua_State *L, struct run *run, const tyd_buff *buff) {
    push_buff(L, buff);
    set_id_field(L, "unit", tyd_self(run->ctx).bits);
    if (buff->reason) put_name(L, "reason", tyd_buff_reason_name(buff->reason));
    if (buff->is_restored) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, "is_restored");
    }
    put_self(L, run);
}

/* The function and the buff are on the top of the stack. After an error nothing has changed. */
static void call_with_damage(lua_State *L, const char *effect, tyd_damage *damage) {
    lua_createtable(L, 0, 4);
    put_integer(L, "amount", damage->amount);
    set_id_field(L, "source", damage->source.bits);
    put_integer(L, "kind", damage->kind);
    put_name(L, "buff", damage->buff);
    lua_pushvalue(L, -1);
    lua_insert(L, -4);
    lua_call(L, 2, 0);
    options changed = {L, lua_gettop(L), NULL};
    option_push(changed, "amount");
    if (lua_type(L, -1) != LUA_TNUMBER || isnan(lua_tonumber(L, -1)))
        vm_raise(L, "on_damage of the effect \"%s\" has left no number as the amount", effect);
    int64_t amount = (int64_t)fmin(fmax(lua_tonumber(L, -1), 0), (double)TYD_AMOUNT_LIMIT);
    *damage = (tyd_damage){amount, option_actor(changed, "source"), option_count(changed, "kind"),
                           damage->buff};
}

static tyd_status call_effect(lua_State *L, struct run *run, void *data) {
    const occasion *self = data;
    if (!export_push(L, run, EFFECT, self->buff->effect)) return TYD_OK;
    export_push_hook(L, run, self->hook);
    push_own_buff(L, run, self->buff);
    self->damage ? call_with_damage(L, self->buff->effect, self->damage) : lua_call(L, 1, 0);
    return TYD_OK;
}

static void on_apply(tyd_ctx *ctx, const tyd_buff *buff) {
    run_lua(ctx, call_effect, &(occasion){"on_apply", buff, NULL});
}

static void on_tick(tyd_ctx *ctx, const tyd_buff *buff) {
    run_lua(ctx, call_effect, &(occasion){"on_tick", buff, NULL});
}

static void on_end(tyd_ctx *ctx, const tyd_buff *buff) {
    run_lua(ctx, call_effect, &(occasion){"on_end", buff, NULL});
}

static void on_damage(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage) {
    run_lua(ctx, call_effect, &(occasion){"on_damage", buff, damage});
}

static void read_effect(lua_State *L, struct lua_build *build, void *def) {
    options given = declaration_options(L, "value", "on_apply on_tick on_end on_damage");
    *(tyd_effect_def *)def =
        (tyd_effect_def){option_is_hook(given, "on_apply") ? on_apply : NULL,
                         option_is_hook(given, "on_tick") ? on_tick : NULL,
                         option_is_hook(given, "on_end") ? on_end : NULL,
                         option_is_hook(given, "on_damage") ? on_damage : NULL};
}

static void describe_effects(lua_State *L, struct lua_build *build, int declared) {
    exports_describe(L, build, declared, EFFECT, sizeof(tyd_effect_def), read_effect);
}

static int declare_effect(lua_State *L) {
    return export_declare(L, EFFECT, LUA_TTABLE);
}

static void open_effects(lua_State *L) {
    api_add(L, NULL, (luaL_Reg[]){{"effect", declare_effect}, {0}});
}

const struct lua_binding effect_binding = {.open = open_effects, .describe = describe_effects};
