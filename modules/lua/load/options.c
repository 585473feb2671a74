/* Checks options' names, types and ranges. */
#include "load/options.h"

#include <math.h>
#include <string.h>

#include "common/spelling.h"

enum { WORDS_SIZE = 512 };

void options_fail(options self, const char *format, ...) {
    self.place ? (void)lua_pushstring(self.L, self.place) : vm_push_place(self.L);
    va_list values;
    va_start(values, format);
    lua_pushvfstring(self.L, format, values);
    va_end(values);
    lua_concat(self.L, 2);
    lua_error(self.L);
    __builtin_unreachable();
}

/* From 0, or -1. */
static int position_among(const char *words, const char *wanted) {
    for (int position = 0; *words; position++) {
        size_t size = strcspn(words, " ");
        if (strncmp(words, wanted, size) == 0 && !wanted[size]) return position;
        words += size + (words[size] == ' ');
    }
    return -1;
}

static _Noreturn void fail_among(options self, const char *what, const char *words,
                                 const char *typed) {
    char copy[WORDS_SIZE];
    snprintf(copy, sizeof copy, "%s", words);
    spelling guess = {.typed = typed};
    for (char *rest = copy, *word; (word = strsep(&rest, " "));) spelling_consider(&guess, word);
    options_fail(self, "there is no %s \"%s\"%s%s%s%s", what, typed,
                 SUGGESTION(guess, "; there are: "), guess.nearest ? "" : words);
}

options options_at(lua_State *L, int index, const char *known, const char *place) {
    options self = {L, lua_absindex(L, index), place};
    if (lua_gettop(L) < self.index) lua_settop(L, self.index);
    if (lua_isnil(L, self.index)) return self;
    if (!lua_istable(L, self.index))
        options_fail(self, "options are a table, and not a %s", luaL_typename(L, self.index));
    for (lua_pushnil(L); lua_next(L, self.index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) options_fail(self, "give each option by its name");
        const char *name = lua_tostring(L, -2);
        if (position_among(known, name) < 0) fail_among(self, "option", known, name);
    }
    return self;
}

int option_push(options self, const char *name) {
    if (lua_isnil(self.L, self.index)) {
        lua_pushnil(self.L);
        return LUA_TNIL;
    }
    lua_pushstring(self.L, name);
    return lua_rawget(self.L, self.index);
}

bool option_push_as(options self, const char *name, int type) {
    int found = option_push(self, name);
    if (found == type) return true;
    if (found != LUA_TNIL)
        options_fail(self, "%s takes a %s, and not a %s", name, lua_typename(self.L, type),
                     lua_typename(self.L, found));
    lua_pop(self.L, 1);
    return false;
}

tyd_bytes option_bytes(options self, const char *name) {
    if (!option_push_as(self, name, LUA_TSTRING)) return TYD_NO_BODY;
    tyd_bytes bytes = argument_bytes(self.L, -1);
    lua_pop(self.L, 1);
    return bytes;
}

const char *option_text(options self, const char *name) {
    tyd_bytes text = option_bytes(self, name);
    if (text.data && strlen(text.data) != text.size) options_fail(self, "%s has a zero byte", name);
    return text.data;
}

bool option_flag(options self, const char *name) {
    if (!option_push_as(self, name, LUA_TBOOLEAN)) return false;
    bool flag = lua_toboolean(self.L, -1);
    lua_pop(self.L, 1);
    return flag;
}

int64_t option_integer(options self, const char *name, int64_t min, int64_t max) {
    if (!option_push_as(self, name, LUA_TNUMBER)) return 0;
    int is_whole;
    lua_Integer value = lua_tointegerx(self.L, -1, &is_whole);
    lua_pop(self.L, 1);
    if (is_whole && value >= min && value <= max) return value;
    options_fail(self, "%s takes an integer from %I to %I", name, (lua_Integer)min,
                 (lua_Integer)max);
}

uint32_t option_count(options self, const char *name) {
    return (uint32_t)option_integer(self, name, 0, UINT32_MAX);
}

double option_number(options self, const char *name) {
    if (!option_push_as(self, name, LUA_TNUMBER)) return 0;
    double value = lua_tonumber(self.L, -1);
    lua_pop(self.L, 1);
    return value;
}

/* A time that has passed, as a subtraction may give, is now. */
static tyd_duration duration_of(double seconds) {
    double nanoseconds = round(seconds * TYD_SEC(1));
    if (nanoseconds >= (double)TYD_FOREVER) return TYD_FOREVER;
    return nanoseconds > TYD_NEXT_TICK ? (tyd_duration)nanoseconds : TYD_NEXT_TICK;
}

tyd_duration option_duration(options self, const char *name) {
    if (!option_push_as(self, name, LUA_TNUMBER)) return 0;
    double seconds = lua_tonumber(self.L, -1);
    lua_pop(self.L, 1);
    if (isnan(seconds)) options_fail(self, "%s is not a number", name);
    return duration_of(seconds);
}

int option_choice(options self, const char *name, const char *choices) {
    const char *chosen = option_text(self, name);
    int position = chosen ? position_among(choices, chosen) : 0;
    if (position < 0) fail_among(self, name, choices, chosen);
    return position;
}

tyd_duration argument_duration(lua_State *L, int index) {
    double seconds = luaL_checknumber(L, index);
    luaL_argcheck(L, !isnan(seconds), index, "it is not a number");
    return duration_of(seconds);
}

tyd_duration argument_timeout(lua_State *L, int index) {
    return lua_isnoneornil(L, index) ? 0 : argument_duration(L, index);
}

tyd_bytes argument_bytes(lua_State *L, int index) {
    tyd_bytes bytes;
    bytes.data = luaL_checklstring(L, index, &bytes.size);
    return bytes;
}
