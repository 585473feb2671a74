/* Monsters' orders and readers. Each reader gives nil for anything but a monster of this core. */
#include "game/bindings.h"
#include "game/calls.h"
#include "game/rows.h"

#define NO_MONSTER "the unit is no monster"

static int add_threat(lua_State *L) {
    tyd_actor monster = argument_actor(L, 1), foe = argument_actor(L, 2);
    tyd_fixed amount = fixed_at(L, 3, "the amount");
    return order_outcome(L, tyd_monster_add_threat(order_context(L), monster, foe, amount),
                         "monster.add_threat", NO_MONSTER);
}

static int taunt(lua_State *L) {
    tyd_actor monster = argument_actor(L, 1), foe = argument_actor(L, 2);
    tyd_duration duration = argument_duration(L, 3);
    return order_outcome(L, tyd_monster_taunt(order_context(L), monster, foe, duration),
                         "monster.taunt", NO_MONSTER);
}

static const tyd_unit *monster_at(lua_State *L) {
    const tyd_unit *unit = unit_at(L, 1);
    return tyd_monster_row_of(unit) ? unit : NULL;
}

static int row(lua_State *L) {
    rows_push_monster(L, tyd_monster_row_of(unit_at(L, 1)));
    return 1;
}

static int state(lua_State *L) {
    lua_pushstring(L, tyd_monster_state(unit_at(L, 1)));
    return 1;
}

static int is_awake(lua_State *L) {
    const tyd_unit *monster = monster_at(L);
    monster ? lua_pushboolean(L, tyd_monster_is_awake(monster)) : lua_pushnil(L);
    return 1;
}

static int target(lua_State *L) {
    return push_id(L, tyd_monster_target(unit_at(L, 1)).bits);
}

static int why(lua_State *L) {
    const tyd_unit *monster = monster_at(L);
    lua_pushstring(L, monster ? tyd_monster_why(monster) : NULL);
    return 1;
}

static int threats(lua_State *L) {
    const tyd_unit *monster = monster_at(L);
    monster ? lua_newtable(L) : lua_pushnil(L);
    tyd_threat each;
    for (size_t i = 0; tyd_monster_threat(ctx_of(L), monster, i, &each) == TYD_OK; i++) {
        lua_createtable(L, 0, 4);
        set_id_field(L, "foe", each.foe.bits);
        put_fixed(L, "amount", each.amount);
        put_fixed(L, "needed", each.needed);
        put_number(L, "distance", each.distance);
        put_last(L);
    }
    return 1;
}

static int phase(lua_State *L) {
    lua_pushstring(L, tyd_monster_phase(unit_at(L, 1)));
    return 1;
}

static int master(lua_State *L) {
    return push_id(L, tyd_monster_master(unit_at(L, 1)).bits);
}

static int rules(lua_State *L) {
    const tyd_unit *monster = monster_at(L);
    monster ? lua_newtable(L) : lua_pushnil(L);
    tyd_rule each;
    for (size_t i = 0; tyd_monster_rule(ctx_of(L), monster, i, &each) == TYD_OK; i++) {
        lua_createtable(L, 0, 5);
        put_name(L, "text", each.text);
        put_integer(L, "times", each.times);
        put_name(L, "why_not", each.why_not);
        if (each.last != TYD_FOREVER) {
            put_seconds(L, "last", each.last);
            put_integer(L, "last_hp", each.last_hp);
        }
        put_last(L);
    }
    return 1;
}

static void open_monsters(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_threat", add_threat}, {"taunt", taunt},   {"row", row},     {"state", state},
        {"is_awake", is_awake},     {"target", target}, {"why", why},     {"threats", threats},
        {"phase", phase},           {"master", master}, {"rules", rules}, {0}};
    api_add(L, "monster", functions);
}

const struct lua_binding monster_binding = {.open = open_monsters};
