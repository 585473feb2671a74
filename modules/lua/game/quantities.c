/* Checks and converts numbers, names and points. */
#include "game/quantities.h"

#include <math.h>

#include "common/spelling.h"

double number_at(lua_State *L, int index, const char *what, double min, double max) {
    if (lua_type(L, index) != LUA_TNUMBER)
        vm_raise(L, "%s is a number, and not a %s", what, luaL_typename(L, index));
    double number = lua_tonumber(L, index);
    if (number >= min && number <= max) return number;
    char text[100];
    snprintf(text, sizeof text, "%.14g, but must be from %.14g to %.14g", number, min, max);
    vm_raise(L, "%s is %s", what, text);
}

int64_t amount_at(lua_State *L, int index, const char *what, bool is_signed) {
    double most = (double)TYD_AMOUNT_LIMIT;
    return (int64_t)floor(number_at(L, index, what, is_signed ? -most : 0, most));
}

tyd_fixed fixed_at(lua_State *L, int index, const char *what) {
    double most = tyd_fixed_to_double(TYD_STAT_LIMIT);
    return tyd_fixed_of(number_at(L, index, what, -most, most));
}

const char *name_at(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TSTRING)
        vm_raise(L, "%s is a name, and not a %s", what, luaL_typename(L, index));
    size_t size;
    const char *name = lua_tolstring(L, index, &size);
    if (size == 0 || size > TYD_NAME_MAX || strlen(name) != size)
        vm_raise(L, "%s is a name, of 1 to %d bytes", what, TYD_NAME_MAX);
    return name;
}

static double coordinate_at(lua_State *L, int point, const char *axis, int item, const char *what) {
    if (lua_getfield(L, point, axis) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_geti(L, point, item);
    }
    double value = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : (double)NAN;
    lua_pop(L, 1);
    if (fabs(value) <= TYD_LENGTH_MAX) return value;
    vm_raise(L, "%s needs a number as its %s, within %d of 0", what, axis, (int)TYD_LENGTH_MAX);
}

tyd_point point_at(lua_State *L, int index, const char *what) {
    if (!lua_istable(L, index))
        vm_raise(L, "%s is a point, such as { x = 1, y = 2 }, and not a %s", what,
                 luaL_typename(L, index));
    index = lua_absindex(L, index);
    double x = coordinate_at(L, index, "x", 1, what);
    return (tyd_point){x, coordinate_at(L, index, "y", 2, what)};
}

tyd_actor actor_or_none(lua_State *L, int index) {
    return lua_isnoneornil(L, index) ? (tyd_actor){0} : argument_actor(L, index);
}

const char *option_name(options given, const char *name) {
    const char *text = option_push(given, name) == LUA_TNIL ? NULL : name_at(given.L, -1, name);
    lua_pop(given.L, 1);
    return text;
}

tyd_actor option_actor(options given, const char *name) {
    lua_State *L = given.L;
    int type = option_push(given, name);
    if (type != LUA_TNIL && type != LUA_TSTRING && type != LUA_TUSERDATA && !lua_isinteger(L, -1))
        options_fail(given, "%s takes an actor, and not a %s", name, lua_typename(L, type));
    tyd_actor actor = actor_or_none(L, lua_gettop(L));
    if (type != LUA_TNIL && !actor.bits) options_fail(given, "%s names no actor", name);
    lua_pop(L, 1);
    return actor;
}

void push_fixed(lua_State *L, tyd_fixed value) {
    value % TYD_FIXED(1) == 0 ? lua_pushinteger(L, value / TYD_FIXED(1))
                              : lua_pushnumber(L, tyd_fixed_to_double(value));
}

void push_point(lua_State *L, tyd_point point) {
    lua_createtable(L, 0, 2);
    put_number(L, "x", point.x);
    put_number(L, "y", point.y);
}

void push_ids(lua_State *L, const tyd_actor *actors, size_t count) {
    vm_spend(L, (int64_t)count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_id(L, actors[i].bits);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void fail_for_field(lua_State *L, int known, const char *owner) {
    spelling guess = {.typed = luaL_tolstring(L, 2, NULL)};
    for (lua_pushnil(L); lua_next(L, known); lua_pop(L, 1))
        spelling_consider(&guess, lua_tostring(L, -2));
    vm_raise(L, "%s has no \"%s\"%s%s%s", owner, guess.typed, SUGGESTION(guess, ""));
}
