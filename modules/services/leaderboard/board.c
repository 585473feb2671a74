/* The board's type, and the changes that game code makes to its entries. */
#include <inttypes.h>

#include "common/callers.h"
#include "mirror.h"
#include "module.h"
#include "queries.h"
#include "rules.h"

/* Room for what ordinary actors send while a large board loads. */
enum { MAILBOX = 1 << 18 };

static tyd_status cost_after(const Leaderboard__Score *given, const entry *old, uint64_t mask,
                             uint64_t *cost) {
    int64_t score = given->score;
    switch (given->mode) {
    case LEADERBOARD__SCORE__MODE__BEST:
        if (old && old->cost < ((uint64_t)score ^ mask)) score = (int64_t)(old->cost ^ mask);
        break;
    case LEADERBOARD__SCORE__MODE__LATEST: break;
    case LEADERBOARD__SCORE__MODE__ADD:
        if (old && __builtin_add_overflow((int64_t)(old->cost ^ mask), score, &score))
            return LEADERBOARD__REFUSAL__SCORE_OVERFLOW;
        break;
    default: return LEADERBOARD__REFUSAL__BAD_BOARD_ENTRY;
    }
    *cost = (uint64_t)score ^ mask;
    return TYD_OK;
}

static tyd_status submit(tyd_ctx *ctx, void *state, const Leaderboard__Score *given,
                         Leaderboard__Entry *shown) {
    const saved_board *saved = tyd_saved(ctx);
    standings *table;
    uint64_t cost;
    if (!is_account(given->account) || strlen(given->name) > TYD_LOGIN_NAME_MAX)
        return LEADERBOARD__REFUSAL__BAD_BOARD_ENTRY;
    TYD_TRY(board_announce(ctx));
    TYD_TRY(mirror_open(ctx, state, 0, &table));
    entry *old = standings_find(table, given->account), *fresh = old;
    if (!old && standings_count(table) >= tyd_setting_integer(ctx, "entries_max"))
        return LEADERBOARD__REFUSAL__BOARD_FULL;
    TYD_TRY(cost_after(given, old, season_cost_mask(saved, table->season), &cost));

    const char *name = old && !given->name[0] ? entry_name(old) : given->name;
    bool stays = old && old->cost == cost;
    if (!stays || strcmp(name, entry_name(old)) != 0) {
        fresh = entry_new(table, tyd_text(given->account), tyd_text(name), cost,
                          stays ? old->reached : saved->revision + 1);
        TYD_TRY(fresh ? mirror_change(ctx, state, table, old, fresh) : TYD_NO_MEMORY);
    }
    tyd_metric_add(ctx, METRIC_SCORES, 1);
    show_entry(ctx, table, fresh, shown);
    return TYD_OK;
}

static tyd_status remove_entry(tyd_ctx *ctx, void *state, const Leaderboard__Removal *removal) {
    standings *table;
    TYD_TRY(mirror_open(ctx, state, removal->season, &table));
    entry *old = standings_find(table, removal->account);
    return old ? mirror_change(ctx, state, table, old, NULL) : TYD_OK;
}

static void inspect(tyd_ctx *ctx, const void *state, tyd_inspection *inspection) {
    const mirror *self = state;
    if (tyd_inspection_view(inspection)[0]) return;
    for (const standings *each = self->tables; each; each = each->next)
        tyd_show(inspection, "In memory", "Season", "%" PRIu32 ": %" PRIu32 " entries%s, %zu bytes",
                 each->season, standings_count(each), each->is_whole ? "" : " so far",
                 each->memory.bytes);
}

const tyd_actor_def board_actor = {
    .name = BOARD_TYPE,
    .is_persistent = true,
    .saved = &leaderboard__saved_board__descriptor,
    .state_size = sizeof(mirror),
    .mailbox = MAILBOX,
    .idle_stop = TYD_HOURS(1),
    .on_start = mirror_start,
    .start_awaits = true,
    .on_stop = mirror_stop,
    .stop_awaits = true,
    .on_inspect = inspect,
    .handlers = TYD_HANDLERS(
        {LEADERBOARD_TOP(query_top), .awaits = true},
        {LEADERBOARD_RANK(query_rank), .awaits = true},
        {LEADERBOARD_NEIGHBOURS(query_neighbours), .awaits = true},
        {LEADERBOARD_ADMIN_SUBMIT(submit), .awaits = true},
        {LEADERBOARD_ADMIN_REMOVE_ENTRY(remove_entry), .awaits = true},
        {LEADERBOARD_ADMIN_SET_RULES(rules_set), .awaits = true},
        {LEADERBOARD_ADMIN_END_SEASON(season_end), .awaits = true},
        {.opcode = OP_SEASON_OVER, .fn = season_over, .name = "season_over", .awaits = true},
        {.opcode = OP_SWEEP, .fn = season_sweep, .name = "sweep", .awaits = true},
        {.opcode = OP_TIDY, .fn = mirror_tidy, .awaits = true}),
};
