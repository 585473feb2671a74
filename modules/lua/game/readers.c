/* Reading a unit. Each function gives nil unless that is on this core. */
#include "game/bindings.h"
#include "game/buffs.h"
#include "game/calls.h"

enum { EXPLANATION_SIZE = 1024 };

static int push_nil(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

static int hp(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    unit ? lua_pushinteger(L, tyd_unit_hp(unit)) : lua_pushnil(L);
    return 1;
}

static int push_stat(lua_State *L, tyd_fixed (*read)(const tyd_unit *unit, const char *stat)) {
    const char *name = name_at(L, 2, "the stat");
    const tyd_unit *unit = unit_at(L, 1);
    unit ? push_fixed(L, read(unit, name)) : lua_pushnil(L);
    return 1;
}

static int stat_of(lua_State *L) {
    return push_stat(L, tyd_unit_stat);
}

static int base(lua_State *L) {
    return push_stat(L, tyd_unit_base);
}

static int stats(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    if (!unit) return push_nil(L);
    lua_newtable(L);
    const char *name;
    for (size_t i = 0; (name = tyd_unit_stat_name(unit, i)); i++)
        put_fixed(L, name, tyd_unit_stat(unit, name));
    return 1;
}

static int has_tag(lua_State *L) {
    const char *tag = name_at(L, 2, "the tag");
    const tyd_unit *unit = unit_at(L, 1);
    unit ? lua_pushboolean(L, tyd_unit_has_tag(unit, tag)) : lua_pushnil(L);
    return 1;
}

static int stacks(lua_State *L) {
    const char *buff = name_at(L, 2, "the buff");
    const tyd_unit *unit = unit_at(L, 1);
    unit ? lua_pushinteger(L, tyd_unit_stacks(unit, buff)) : lua_pushnil(L);
    return 1;
}

static int buffs(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    if (!unit) return push_nil(L);
    lua_newtable(L);
    tyd_buff each;
    for (size_t i = 0; tyd_unit_buff(ctx_of(L), unit, i, &each) == TYD_OK; i++) {
        push_buff(L, &each);
        put_last(L);
    }
    return 1;
}

static int contributions(lua_State *L) {
    static const char *const operations[] = {"add", "percent", "multiply", "override"};
    const char *name = name_at(L, 2, "the stat");
    const tyd_unit *unit = unit_at(L, 1);
    if (!unit) return push_nil(L);
    lua_newtable(L);
    tyd_contribution each;
    for (size_t i = 0; tyd_unit_contribution(unit, name, i, &each) == TYD_OK; i++) {
        vm_spend(L, (int64_t)i); /* each search starts from the first */
        lua_createtable(L, 0, 6);
        put_name(L, "buff", each.buff);
        set_id_field(L, "source", each.source.bits);
        put_fixed(L, "amount", each.amount);
        put_name(L, "operation", operations[each.operation]);
        put_integer(L, "stacks", each.stacks);
        put_name(L, "beaten_by", each.beaten_by);
        put_last(L);
    }
    return 1;
}

static int explain(lua_State *L) {
    const char *name = name_at(L, 2, "the stat");
    const tyd_unit *unit = unit_at(L, 1);
    char text[EXPLANATION_SIZE];
    lua_pushstring(L, unit ? tyd_unit_explain(unit, name, text, sizeof text) : NULL);
    return 1;
}

static int zone(lua_State *L) {
    return push_id(L, tyd_unit_zone(unit_at(L, 1)).bits);
}

static int position(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    tyd_unit_zone(unit).bits ? push_point(L, tyd_unit_position(ctx_of(L), unit)) : lua_pushnil(L);
    return 1;
}

static int heading_for(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    tyd_unit_zone(unit).bits ? push_point(L, tyd_unit_heading_for(unit)) : lua_pushnil(L);
    return 1;
}

static int seen(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    if (!unit) return push_nil(L);
    size_t count = tyd_unit_seen(unit, NULL, 0);
    tyd_actor *found = lua_newuserdatauv(L, count * sizeof *found, 0);
    push_ids(L, found, tyd_unit_seen(unit, found, count));
    return 1;
}

static void open_readers(lua_State *L) {
    static const luaL_Reg functions[] = {{"hp", hp},
                                         {"stat", stat_of},
                                         {"base", base},
                                         {"stats", stats},
                                         {"has_tag", has_tag},
                                         {"stacks", stacks},
                                         {"buffs", buffs},
                                         {"contributions", contributions},
                                         {"explain", explain},
                                         {"zone", zone},
                                         {"position", position},
                                         {"heading_for", heading_for},
                                         {"seen", seen},
                                         {0}};
    api_add(L, "unit", functions);
}

const struct lua_binding reader_binding = {.open = open_readers};
