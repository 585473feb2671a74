/* Fills in entries and pages. */
#include "queries.h"

#include "mirror.h"
#include "module.h"

enum { PAGE_DEFAULT = 10, EACH_SIDE_DEFAULT = 2, EACH_SIDE_MAX = 50 };

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

void show_entry(const tyd_ctx *ctx, const standings *table, const entry *listed,
                Leaderboard__Entry *shown) {
    shown->rank = 1 + standings_count_below(table, listed->cost, 0);
    shown->account = (char *)listed->account;
    shown->name = (char *)entry_name(listed);
    shown->score = (int64_t)(listed->cost ^ season_cost_mask(tyd_saved(ctx), table->season));
}

static int64_t end_of(tyd_ctx *ctx, const saved_board *saved, uint32_t season) {
    const Leaderboard__PastSeason *past = season_past(saved, season);
    tyd_wall_time due;
    if (past) return past->ended_at;
    return tyd_durable_due(ctx, SEASON_TIMER, &due) == TYD_OK ? due / TYD_SEC(1) : 0;
}

tyd_status show_page(tyd_ctx *ctx, const standings *table, uint32_t offset, uint32_t count,
                     Leaderboard__Page *page) {
    const saved_board *saved = tyd_saved(ctx);
    page->total = standings_count(table);
    page->offset = least(offset, page->total);
    page->season = table->season;
    page->ends_at = end_of(ctx, saved, table->season);
    page->oldest_season = season_oldest(saved);
    page->newest_season = season_running(saved);
    for (uint32_t i = 0; i < least(count, page->total - page->offset); i++) {
        Leaderboard__Entry *shown = TYD_APPEND(ctx, page, entries);
        if (!shown) return TYD_NO_MEMORY;
        show_entry(ctx, table, standings_at(table, page->offset + i), shown);
    }
    return TYD_OK;
}

tyd_status query_top(tyd_ctx *ctx, void *state, const Leaderboard__TopQuery *query,
                     Leaderboard__Page *page) {
    standings *table;
    TYD_TRY(mirror_open(ctx, state, query->season, &table));
    uint32_t count = query->count ? least(query->count, PAGE_MAX) : PAGE_DEFAULT;
    return show_page(ctx, table, query->offset, count, page);
}

tyd_status query_rank(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                      Leaderboard__Entry *shown) {
    standings *table;
    TYD_TRY(mirror_open(ctx, state, query->season, &table));
    const entry *listed = standings_find(table, query->account);
    shown->account = query->account;
    if (listed) show_entry(ctx, table, listed, shown);
    return TYD_OK;
}

tyd_status query_neighbours(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                            Leaderboard__Page *page) {
    standings *table;
    TYD_TRY(mirror_open(ctx, state, query->season, &table));
    const entry *listed = standings_find(table, query->account);
    if (!listed) return show_page(ctx, table, 0, 0, page);
    uint32_t side = query->each_side ? least(query->each_side, EACH_SIDE_MAX) : EACH_SIDE_DEFAULT;
    uint32_t place = standings_count_below(table, listed->cost, listed->reached);
    uint32_t above = least(side, place);
    return show_page(ctx, table, place - above, above + 1 + side, page);
}
