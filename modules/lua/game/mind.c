/* Reads a mind's fields, passes on its commands, and keeps monsters' memories. */
#include "game/mind.h"

#include "game/calls.h"
#include "game/rows.h"

#define MIND "mind"

typedef enum {
    ID,
    MEMORY,
    ROW,
    AT,
    HOME,
    TARGET,
    TARGET_AT,
    TIME_IN_STATE,
    IS_MOVING,
    IS_IN_RANGE,
    IS_READY,
    IS_RESTED
} field;

static const char *const field_names[] = {"id",        "memory",      "row",       "at",
                                          "home",      "target",      "target_at", "time_in_state",
                                          "is_moving", "is_in_range", "is_ready",  "is_rested"};

/* Memories are in pages by the actor's index, as selves are, so that no table is huge. */
enum { PAGE = 512 };
static const char pages_key;

/* Pushes the monster's page, and returns its place in that. */
static lua_Integer push_page(lua_State *L, tyd_actor monster) {
    lua_Integer index = id_index(monster.bits);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &pages_key);
    if (lua_rawgeti(L, -1, index / PAGE) == LUA_TNIL) {
        lua_newtable(L);
        lua_copy(L, -1, -2);
        lua_rawseti(L, -3, index / PAGE);
    }
    return index % PAGE + 1;
}

void mind_forget(lua_State *L, tyd_actor monster) {
    lua_Integer slot = push_page(L, monster);
    lua_pushnil(L);
    lua_rawseti(L, -2, slot);
}

static void push_memory(lua_State *L, const tyd_mind *mind) {
    mind_memory *memory = mind->memory;
    if (!memory) vm_raise(L, "the mind of an extra state has no memory");
    lua_Integer slot = push_page(L, mind->self);
    if (lua_rawgeti(L, -1, slot) == LUA_TTABLE && memory->has_table.bits == mind->self.bits) return;
    lua_newtable(L);
    lua_copy(L, -1, -2);
    lua_rawseti(L, -3, slot);
    memory->has_table = mind->self;
}

static tyd_mind *mind_at(lua_State *L) {
    void *box = lua_touserdata(L, 1);
    if (LIKELY(box && box == run_of(L)->subject)) return *(void **)box;
    if (!luaL_testudata(L, 1, MIND))
        vm_raise(L, "call a mind's command with a colon, as in mind:hit()");
    vm_raise(L, "a mind can be used only in the hook that it was given to");
}

/* The upvalue has each command's function, and each field's number. */
static int index_mind(lua_State *L) {
    const tyd_mind *mind = mind_at(L);
    lua_pushvalue(L, 2);
    int type = lua_rawget(L, lua_upvalueindex(1));
    if (type == LUA_TNIL) fail_for_field(L, lua_upvalueindex(1), "a mind");
    if (type == LUA_TFUNCTION) return 1;
    switch ((field)lua_tointeger(L, -1)) {
    case ID: push_id(L, mind->self.bits); break;
    case MEMORY: push_memory(L, mind); break;
    case ROW: rows_push_monster(L, mind->row); break;
    case AT: push_point(L, mind->at); break;
    case HOME: push_point(L, mind->home); break;
    case TARGET: push_id(L, mind->target.bits); break;
    case TARGET_AT: mind->target.bits ? push_point(L, mind->target_at) : lua_pushnil(L); break;
    case TIME_IN_STATE: push_seconds(L, mind->time_in_state); break;
    case IS_MOVING: lua_pushboolean(L, mind->is_moving); break;
    case IS_IN_RANGE: lua_pushboolean(L, mind->is_in_range); break;
    case IS_READY: lua_pushboolean(L, mind->is_ready); break;
    case IS_RESTED: lua_pushboolean(L, mind->is_rested); break;
    }
    return 1;
}

static int refuse_change(lua_State *L) {
    vm_raise(L, "a mind's fields can't be set; keep what you need in mind.memory");
}

static int walk(lua_State *L) {
    tyd_mind *mind = mind_at(L);
    tyd_point to = point_at(L, 2, "the goal");
    tyd_mind_walk(mind, to,
                  lua_isnoneornil(L, 3) ? 0 : number_at(L, 3, "the distance", 0, TYD_LENGTH_MAX));
    return 0;
}

static int halt(lua_State *L) {
    tyd_mind_halt(mind_at(L));
    return 0;
}

static int hit(lua_State *L) {
    tyd_mind_hit(mind_at(L));
    return 0;
}

static int cast(lua_State *L) {
    tyd_mind *mind = mind_at(L);
    const char *buff = name_at(L, 2, "the buff");
    tyd_actor on = argument_actor(L, 3);
    game_require_row(L, "buffs", buff);
    tyd_mind_cast(mind, buff, on);
    return 0;
}

static int use(lua_State *L) {
    tyd_mind *mind = mind_at(L);
    const char *skill = name_at(L, 2, "the skill");
    tyd_actor on = actor_or_none(L, 3);
    game_require_row(L, TYD_SKILLS_TABLE, skill);
    lua_pushboolean(L, tyd_mind_use(mind, skill, on));
    return 1;
}

static int send_own(lua_State *L) {
    tyd_mind *mind = mind_at(L);
    tyd_mind_send(mind, argument_opcode(L, 2), (uint64_t)luaL_optinteger(L, 3, 0));
    return 0;
}

static int think_in(lua_State *L) {
    tyd_mind *mind = mind_at(L);
    tyd_mind_think_in(mind, argument_duration(L, 2));
    return 0;
}

static int route_point(lua_State *L) {
    const tyd_mind *mind = mind_at(L);
    lua_Integer number = luaL_checkinteger(L, 2);
    luaL_argcheck(L, number > 0, 2, "points are numbered from 1");
    tyd_point point;
    tyd_mind_route_point(mind, (size_t)number - 1, &point) ? push_point(L, point) : lua_pushnil(L);
    return 1;
}

void mind_open(lua_State *L) {
    static const luaL_Reg commands[] = {{"walk", walk},
                                        {"halt", halt},
                                        {"hit", hit},
                                        {"cast", cast},
                                        {"use", use},
                                        {"send", send_own},
                                        {"think_in", think_in},
                                        {"route_point", route_point},
                                        {0}};
    if (luaL_getmetatable(L, MIND) == LUA_TNIL) {
        lua_newtable(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &pages_key);
        lua_newtable(L);
        luaL_newlib(L, commands);
        for (size_t i = 0; i < COUNT_OF(field_names); i++)
            put_integer(L, field_names[i], (int64_t)i);
        lua_pushcclosure(L, index_mind, 1);
        lua_setfield(L, -2, "__index");
        lua_pushcfunction(L, refuse_change);
        lua_setfield(L, -2, "__newindex");
        put_name(L, "__metatable", MIND);
        lua_setfield(L, LUA_REGISTRYINDEX, MIND);
    }
    lua_pop(L, 1);
}

void mind_push(lua_State *L, struct run *run, tyd_mind *mind) {
    void **box = lua_newuserdatauv(L, sizeof *box, 0);
    *box = mind;
    luaL_setmetatable(L, MIND);
    run->subject = box;
}
