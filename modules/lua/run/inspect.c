/* Lists what is in `self`, by path, and runs none of the game's code for that. */
#include "run/inspect.h"

#include <inttypes.h>

#include "run/run.h"
#include "run/selves.h"

enum { LINES_MAX = 200, DEPTH_MAX = 4, KEYS_MAX = 50, KEYS_COUNTED_MAX = 10000 };

typedef struct {
    char path[120];
    char value[200];
} line;

typedef struct {
    line lines[LINES_MAX];
    size_t count;
} listing;

static void describe(lua_State *L, int index, char *text, size_t room) {
    if (lua_isinteger(L, index)) {
        snprintf(text, room, "%" PRId64, (int64_t)lua_tointeger(L, index));
    } else if (lua_type(L, index) == LUA_TNUMBER) {
        snprintf(text, room, "%.14g", lua_tonumber(L, index));
    } else if (lua_type(L, index) == LUA_TSTRING) {
        snprintf(text, room, "\"%.*s\"", (int)room - 3, lua_tostring(L, index));
    } else if (lua_isboolean(L, index)) {
        snprintf(text, room, "%s", lua_toboolean(L, index) ? "true" : "false");
    } else {
        snprintf(text, room, "a %s", luaL_typename(L, index));
    }
}

static void add_line(listing *self, const line *added) {
    if (self->count < LINES_MAX) self->lines[self->count++] = *added;
}

/* Of the key under the top of the stack. */
static line line_for(lua_State *L, const char *outer) {
    line made = {"", ""};
    char key[40];
    if (lua_type(L, -2) == LUA_TSTRING) {
        snprintf(made.path, sizeof made.path, "%.70s%s%.40s", outer, outer[0] ? "." : "",
                 lua_tostring(L, -2));
    } else {
        describe(L, -2, key, sizeof key);
        snprintf(made.path, sizeof made.path, "%.70s[%s]", outer, key);
    }
    return made;
}

static size_t count_keys(lua_State *L) {
    size_t count = 0;
    int top = lua_gettop(L);
    for (lua_pushnil(L); count < KEYS_COUNTED_MAX && lua_next(L, top); lua_pop(L, 1)) count++;
    lua_settop(L, top);
    return count;
}

/* A table that is large or deep gets one line, which leaves room for the rest. */
static void list_table(lua_State *L, listing *self, const char *path, unsigned depth) {
    int top = lua_gettop(L);
    luaL_checkstack(L, 4, NULL);
    for (lua_pushnil(L); self->count < LINES_MAX && lua_next(L, top); lua_pop(L, 1)) {
        line each = line_for(L, path);
        size_t keys = lua_istable(L, -1) ? count_keys(L) : 0;
        if (keys > 0 && keys <= KEYS_MAX && depth < DEPTH_MAX) {
            list_table(L, self, each.path, depth + 1);
            continue;
        }
        describe(L, -1, each.value, sizeof each.value);
        if (lua_istable(L, -1))
            snprintf(each.value, sizeof each.value, "a table of %zu%s", keys,
                     keys == KEYS_COUNTED_MAX ? " or more" : "");
        add_line(self, &each);
    }
    lua_settop(L, top);
}

static int by_path(const void *left, const void *right) {
    return strverscmp(((const line *)left)->path, ((const line *)right)->path);
}

static tyd_status show_self(lua_State *L, struct run *run, void *inspection) {
    /* A table from `self.saved` that is kept here looks like any other. */
    if (run->type->def.secret.count > 0) {
        tyd_show(inspection, "self", "...", "hidden, as the type has secret fields");
        return TYD_OK;
    }
    listing *self = lua_newuserdatauv(L, sizeof *self, 0);
    self->count = 0;
    if (selves_get(L, run, KEPT_SELVES) == LUA_TTABLE) list_table(L, self, "", 1);
    qsort(self->lines, self->count, sizeof *self->lines, by_path);
    for (const line *each = self->lines; each < self->lines + self->count; each++)
        tyd_show(inspection, "self", each->path, "%s", each->value);
    if (self->count == LINES_MAX)
        tyd_show(inspection, "self", "...", "only %d lines are shown", LINES_MAX);
    return TYD_OK;
}

void inspect_self(tyd_ctx *ctx, const void *state, tyd_inspection *inspection) {
    if (!tyd_inspection_view(inspection)[0]) run_lua(ctx, show_self, inspection);
}
