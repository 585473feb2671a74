/* Finds units, and turns the gameplay library's statuses into results and errors. */
#include "game/calls.h"

#include "common/spelling.h"

enum { KEYS_COMPARED_MAX = 4096 };

void game_require(lua_State *L) {
    tyd_ctx *ctx = ctx_of(L);
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    tyd_module_leave(ctx, outer);
    if (!outer.bits) vm_raise(L, "this needs the module \"game\"; load that before this one");
}

void game_require_row(lua_State *L, const char *name, const char *key) {
    const tyd_table *table = tyd_table_get(ctx_of(L), name);
    if (LIKELY(tyd_table_find(table, key))) return;
    game_require(L);
    spelling guess = {.typed = key};
    for (size_t i = 0; i < MIN(tyd_table_count(table), KEYS_COMPARED_MAX); i++)
        spelling_consider(&guess, tyd_table_key(table, i));
    vm_raise(L, "the table \"%s\" has no \"%s\"%s%s%s", name, key, SUGGESTION(guess, ""));
}

const tyd_unit *unit_at(lua_State *L, int index) {
    const tyd_unit *unit = tyd_unit_of(ctx_of(L), actor_or_none(L, index));
    if (!unit) game_require(L);
    return unit;
}

tyd_ctx *order_context(lua_State *L) {
    const struct run *run = run_of(L);
    if (run->subject)
        vm_raise(L, "a brain or a pathfinder can't give orders; a brain has its mind's commands, "
                    "and mind:send for the rest");
    return run->ctx;
}

void game_check(lua_State *L, tyd_status status, const char *what, const char *why_invalid) {
    if (LIKELY(status == TYD_OK)) return;
    game_require(L);
    if (status == TYD_INVALID && why_invalid) vm_raise(L, "%s: %s", what, why_invalid);
    status_raise(L, status, what);
}

int order_outcome(lua_State *L, tyd_status status, const char *what, const char *why_invalid) {
    if (status == TYD_NOT_FOUND || status == TYD_REFUSED) {
        game_require(L);
    } else {
        game_check(L, status, what, why_invalid);
    }
    lua_pushboolean(L, status == TYD_OK);
    return 1;
}
