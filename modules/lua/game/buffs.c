/* Applying and removing buffs. */
#include "game/buffs.h"

#include "game/bindings.h"
#include "game/calls.h"

void push_buff(lua_State *L, const tyd_buff *buff) {
    lua_createtable(L, 0, 8);
    put_name(L, "name", buff->name);
    put_integer(L, "id", (int64_t)buff->id);
    if (buff->source.bits) set_id_field(L, "source", buff->source.bits);
    put_integer(L, "amount", buff->amount);
    put_integer(L, "shield", buff->shield);
    put_seconds(L, "remaining", buff->remaining);
    put_integer(L, "stacks", buff->stacks);
}

static int apply(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_buff_def def = {.name = name_at(L, 2, "the buff")};
    options given = options_at(L, 3, "source duration amount stacks", NULL);
    def.source = option_actor(given, "source");
    def.duration = option_duration(given, "duration");
    def.stacks = (uint64_t)option_integer(given, "stacks", 1, INT64_MAX);
    if (option_push(given, "amount") != LUA_TNIL) {
        def.amount = amount_at(L, -1, "amount", true);
        if (def.amount == 0) def.amount = TYD_ZERO;
    }
    game_require_row(L, "buffs", def.name);
    return order_outcome(L, tyd_buff_apply(order_context(L), unit, &def), "buff.apply",
                         "a duration is up to 100 years, or math.huge");
}

static tyd_buff_filter filter_at(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TSTRING)
        return (tyd_buff_filter){.name = name_at(L, index, "the buff")};
    luaL_argexpected(L, lua_istable(L, index), index, "a buff's name or a filter");
    options given = options_at(L, index, "name tag dispel source id stacks", NULL);
    return (tyd_buff_filter){.name = option_name(given, "name"),
                             .tag = option_name(given, "tag"),
                             .dispel = option_name(given, "dispel"),
                             .source = option_actor(given, "source"),
                             .id = (uint64_t)option_integer(given, "id", 1, INT64_MAX),
                             .stacks = (uint64_t)option_integer(given, "stacks", 1, INT64_MAX)};
}

static int remove_buffs(lua_State *L) {
    tyd_actor unit = argument_actor(L, 1);
    tyd_buff_filter filter = filter_at(L, 2);
    return order_outcome(L, tyd_buff_remove(order_context(L), unit, &filter), "buff.remove", NULL);
}

static void open_buffs(lua_State *L) {
    api_add(L, "buff", (luaL_Reg[]){{"apply", apply}, {"remove", remove_buffs}, {0}});
}

const struct lua_binding buff_binding = {.open = open_buffs};
