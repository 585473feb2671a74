/* Using and reading skills. A client may have chosen the name and the target, so neither is ever an
 * error. */
#include "game/bindings.h"
#include "game/calls.h"

static tyd_skill_def use_at(lua_State *L) {
    size_t size;
    const char *name = luaL_checklstring(L, 2, &size);
    tyd_skill_def def = {.name = strlen(name) == size ? name : NULL};
    options given = options_at(L, 3, "target at", NULL);
    option_push(given, "target");
    def.target = lua_isinteger(L, -1) ? (tyd_actor){(uint64_t)lua_tointeger(L, -1)}
                                      : actor_or_none(L, lua_gettop(L));
    if (option_push(given, "at") != LUA_TNIL) def.at = point_at(L, -1, "at");
    return def;
}

static int push_reason(lua_State *L, tyd_skill_reason why) {
    lua_pushboolean(L, why == TYD_SKILL_OK);
    lua_pushstring(L, why ? tyd_skill_reason_name(why) : NULL);
    return 2;
}

static int use(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_skill_def def = use_at(L);
    tyd_ctx *ctx = order_context(L);
    tyd_status status = tyd_skill_use(ctx, unit, &def);
    if (status != TYD_REFUSED) return order_outcome(L, status, "skill.use", NULL);
    return push_reason(L, tyd_skill_check(ctx, tyd_unit_of(ctx, unit), &def));
}

static int check(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    tyd_skill_def def = use_at(L);
    if (unit) return push_reason(L, tyd_skill_check(ctx_of(L), unit, &def));
    lua_pushnil(L);
    return 1;
}

static int interrupt(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_actor source = option_actor(options_at(L, 2, "source", NULL), "source");
    return order_outcome(L, tyd_skill_interrupt(order_context(L), unit, source), "skill.interrupt",
                         NULL);
}

static void push_timed(lua_State *L, const char *name, tyd_time began, tyd_time ends) {
    lua_createtable(L, 0, 5);
    put_name(L, "name", name);
    put_seconds(L, "began", began);
    put_seconds(L, "ends", ends);
}

static int cast(lua_State *L) {
    tyd_cast present;
    if (tyd_unit_cast(unit_at(L, 1), &present) != TYD_OK) {
        lua_pushnil(L);
        return 1;
    }
    push_timed(L, present.name, present.began, present.ends);
    set_id_field(L, "target", present.target.bits);
    put_point(L, "at", present.at);
    return 1;
}

static int cooldowns(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    unit ? lua_newtable(L) : lua_pushnil(L);
    tyd_cooldown each;
    for (size_t i = 0; tyd_unit_cooldown(ctx_of(L), unit, i, &each) == TYD_OK; i++) {
        push_timed(L, each.name, each.began, each.ends);
        put_last(L);
    }
    return 1;
}

static void open_skills(lua_State *L) {
    api_add(L, "skill",
            (luaL_Reg[]){{"use", use}, {"check", check}, {"interrupt", interrupt}, {0}});
    api_add(L, "unit", (luaL_Reg[]){{"cast", cast}, {"cooldowns", cooldowns}, {0}});
}

const struct lua_binding skill_binding = {.open = open_skills};
