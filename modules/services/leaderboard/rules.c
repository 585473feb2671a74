/* Checks and adopts rules, ends seasons, tells the game of that, and deletes old ones. */
#include "rules.h"

#include "log.h"
#include "mirror.h"
#include "module.h"
#include "queries.h"
#include "storage.h"

enum { KEPT_DEFAULT = 3, KEPT_MAX = 24 };
#define SWEEP_PAUSE TYD_MS(10)

static tyd_status own_name(tyd_ctx *ctx, char **name) {
    tyd_bytes key = tyd_actor_key(ctx);
    tyd_status status = key.size <= TYD_NAME_MAX ? tyd_set_text(ctx, name, key) : TYD_INVALID;
    return status == TYD_INVALID ? LEADERBOARD__REFUSAL__BAD_BOARD_NAME : status;
}

tyd_status board_announce(tyd_ctx *ctx) {
    saved_board *saved = tyd_saved(ctx);
    char *name;
    if (saved->log) return TYD_OK;
    TYD_TRY(own_name(ctx, &name));
    if (!TYD_NESTED(ctx, saved, log)) return TYD_NO_MEMORY;
    return storage_announce_board(ctx, name);
}

static tyd_status sweep_soon(tyd_ctx *ctx) {
    tyd_durable_def sweep = {.name = "sweep", .opcode = OP_SWEEP, .after = SWEEP_PAUSE};
    return tyd_durable_start(ctx, &sweep);
}

tyd_status season_sweep(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    saved_board *saved = tyd_saved(ctx);
    uint32_t season = saved->seasons_deleted + 1;
    if (season >= season_oldest(saved)) return TYD_OK;
    tyd_status status = storage_delete_slice(ctx, season, &saved->pages_deleted);
    if (status == TYD_NOT_FOUND) {
        saved->seasons_deleted = season;
        saved->pages_deleted = 0;
    } else if (status != TYD_OK) {
        return status;
    }
    return sweep_soon(ctx);
}

static tyd_status drop_old_seasons(tyd_ctx *ctx, mirror *self) {
    saved_board *saved = tyd_saved(ctx);
    uint32_t kept = saved->rules ? saved->rules->seasons_kept : 0;
    if (kept == 0) kept = KEPT_DEFAULT;
    if (saved->n_past <= kept) return TYD_OK;
    while (saved->n_past > kept) {
        if (!TYD_REMOVE(ctx, saved, past, 0)) return TYD_NO_MEMORY;
    }
    TYD_TRY(mirror_tidy_soon(ctx, self));
    return sweep_soon(ctx);
}

/* It is stored with this commit, and erased with the receiver's. */
static tyd_status send_result(tyd_ctx *ctx, const standings *table) {
    const Leaderboard__Rules *rules = ((const saved_board *)tyd_saved(ctx))->rules;
    if (!rules || !rules->result_type[0]) return TYD_OK;
    Leaderboard__Page page = LEADERBOARD__PAGE__INIT;
    Leaderboard__Result result = LEADERBOARD__RESULT__INIT;
    tyd_bytes body;
    TYD_TRY(show_page(ctx, table, 0, PAGE_MAX, &page));
    TYD_TRY(own_name(ctx, &result.board));
    result.season = page.season;
    result.total = page.total;
    result.top = page.entries;
    result.n_top = page.n_entries;
    TYD_TRY(tyd_encode(ctx, &result.base, &body));
    const char *key = rules->result_key[0] ? rules->result_key : result.board;
    return tyd_send_to(ctx, rules->result_type, tyd_text(key), (uint16_t)rules->result_opcode,
                       body);
}

tyd_status season_end(tyd_ctx *ctx, void *state, const Leaderboard__Ending *ending) {
    saved_board *saved = tyd_saved(ctx);
    standings *table;
    if (ending->season && ending->season != season_running(saved))
        return LEADERBOARD__REFUSAL__NO_SUCH_SEASON;
    TYD_TRY(board_announce(ctx));
    TYD_TRY(mirror_open(ctx, state, 0, &table));
    TYD_TRY(send_result(ctx, table));
    TYD_TRY(log_flush(ctx, table));
    bool lower_is_better = season_prefers_lower(saved, table->season);
    Leaderboard__PastSeason *past = TYD_APPEND(ctx, saved, past);
    if (!past) return TYD_NO_MEMORY;
    past->ended_at = tyd_wall_now(ctx) / TYD_SEC(1);
    past->lower_is_better = lower_is_better;
    past->log = saved->log;
    saved->log = NULL;
    if (!TYD_NESTED(ctx, saved, log)) return TYD_NO_MEMORY;
    saved->seasons_ended++;
    tyd_metric_add(ctx, METRIC_SEASONS_ENDED, 1);
    return drop_old_seasons(ctx, state);
}

tyd_status season_over(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return season_end(ctx, state, &(Leaderboard__Ending)LEADERBOARD__ENDING__INIT);
}

static tyd_status refuse_rules(tyd_ctx *ctx, const char *why) {
    tyd_bytes name = tyd_actor_key(ctx);
    tyd_log(ctx, TYD_LOG_WARNING, "the rules of \"%.*s\" are refused: %s", (int)name.size,
            (const char *)name.data, why);
    return LEADERBOARD__REFUSAL__BAD_BOARD_RULES;
}

static tyd_status set_calendar(tyd_ctx *ctx, const Leaderboard__Rules *rules) {
    static const tyd_recurrence repeats[] = {[LEADERBOARD__RULES__REPEAT__DAILY] = TYD_DAILY,
                                             [LEADERBOARD__RULES__REPEAT__WEEKLY] = TYD_WEEKLY,
                                             [LEADERBOARD__RULES__REPEAT__MONTHLY] = TYD_MONTHLY};
    if ((uint32_t)rules->ends >= sizeof repeats / sizeof *repeats)
        return refuse_rules(ctx, "`ends` is not NEVER, DAILY, WEEKLY or MONTHLY");
    if (rules->ends == LEADERBOARD__RULES__REPEAT__NEVER) {
        if (rules->day || rules->hour || rules->minute || rules->time_zone[0])
            return refuse_rules(ctx, "they give a time, but no `ends`");
        tyd_durable_cancel(ctx, SEASON_TIMER);
        return TYD_OK;
    }
    tyd_durable_def end = {.name = SEASON_TIMER,
                           .opcode = OP_SEASON_OVER,
                           .repeat = repeats[rules->ends],
                           .day = rules->day,
                           .hour = rules->hour,
                           .minute = rules->minute,
                           .time_zone = rules->time_zone[0] ? rules->time_zone : NULL};
    if (end.day == 0 && end.repeat != TYD_DAILY) end.day = 1;
    tyd_status status = tyd_durable_start(ctx, &end);
    if (status == TYD_NOT_FOUND) return refuse_rules(ctx, "there is no such `time_zone`");
    if (status == TYD_INVALID)
        return refuse_rules(ctx, "`day`, `hour` or `minute` is out of range");
    return status;
}

/* Always undone: it shows now, and not a month later, whether a result can be sent. */
static tyd_status rehearse_result(tyd_ctx *ctx, void *table) {
    TYD_TRY(send_result(ctx, table));
    return TYD_REFUSED;
}

static tyd_status check_receiver(tyd_ctx *ctx, const Leaderboard__Rules *rules, standings *table) {
    if (!rules->result_type[0]) {
        if (!rules->result_opcode && !rules->result_key[0]) return TYD_OK;
        return refuse_rules(ctx, "they have no `result_type`");
    }
    tyd_transaction_def rehearsal = {.fn = rehearse_result, .data = table};
    switch (rules->result_opcode > UINT16_MAX ? TYD_UNKNOWN_OPCODE
                                              : tyd_transact(ctx, &rehearsal)) {
    case TYD_NOT_FOUND:
    case TYD_INVALID:
        return refuse_rules(ctx, "`result_type` and `result_key` name no persistent actor");
    case TYD_UNKNOWN_OPCODE:
    case TYD_BAD_SIZE: return refuse_rules(ctx, "`result_type` takes no result as `result_opcode`");
    default: return TYD_OK;
    }
}

tyd_status rules_set(tyd_ctx *ctx, void *state, const Leaderboard__Rules *rules) {
    saved_board *saved = tyd_saved(ctx);
    standings *table;
    TYD_TRY(board_announce(ctx));
    TYD_TRY(mirror_open(ctx, state, 0, &table));
    if (rules->seasons_kept > KEPT_MAX) return refuse_rules(ctx, "`seasons_kept` is over 24");
    if (standings_count(table) > 0 &&
        !rules->lower_is_better != !season_prefers_lower(saved, table->season))
        return refuse_rules(ctx, "`lower_is_better` can't change while the season has entries");
    TYD_TRY(set_calendar(ctx, rules));
    saved->rules = (Leaderboard__Rules *)rules;
    TYD_TRY(drop_old_seasons(ctx, state));
    return check_receiver(ctx, rules, table);
}
