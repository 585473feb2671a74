/* A board's answers about its entries. The handlers await. */
#pragma once

#include "seasons.h"
#include "standings.h"

enum { PAGE_MAX = 100 };

/* The texts of these two point into the entries, so send them before any change. */
void show_entry(const tyd_ctx *ctx, const standings *table, const entry *listed,
                Leaderboard__Entry *shown);
tyd_status show_page(tyd_ctx *ctx, const standings *table, uint32_t offset, uint32_t count,
                     Leaderboard__Page *page);

tyd_status query_top(tyd_ctx *ctx, void *state, const Leaderboard__TopQuery *query,
                     Leaderboard__Page *page);
tyd_status query_rank(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                      Leaderboard__Entry *shown);
tyd_status query_neighbours(tyd_ctx *ctx, void *state, const Leaderboard__RankQuery *query,
                            Leaderboard__Page *page);
