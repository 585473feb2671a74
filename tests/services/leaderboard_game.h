/* A pretend game for the leaderboard's tests, and short ways to speak to boards. */
#pragma once

#include "rig.h"
#include "tickyard/leaderboard.tyd.h"

#define BOARD(name) "leaderboard", tyd_text(name)

/* The address of a message, given its type, its descriptor's stem and some fields. */
#define MESSAGE(type, stem, ...) \
    (&(Leaderboard__##type){.base = {&leaderboard__##stem##__descriptor}, __VA_ARGS__})
#define SCORE(who, shown, points, how)                                          \
    MESSAGE(Score, score, .account = (who), .name = (shown), .score = (points), \
            .mode = LEADERBOARD__SCORE__MODE__##how)
#define RULES(...) MESSAGE(Rules, rules, __VA_ARGS__)
#define TOP(...) MESSAGE(TopQuery, top_query, __VA_ARGS__)
#define ABOUT(...) MESSAGE(RankQuery, rank_query, __VA_ARGS__)

/* A "hero" is persistent, and saves a Leaderboard__Page. It takes results as OP_RESULT, and adds
 * each one's winner to its entries, with the season as the rank. */
enum { OP_PLAY = 5000, OP_RESULT };
extern const tyd_module_def ranked_game;

#define RANKED_MODULES .modules = {{"leaderboard"}, {.module = &ranked_game}}

/* Runs in a hero's handler, which is a transaction. It must outlast that. */
typedef struct {
    rig_script *script;
    void *data;
} play;

tyd_status play_send(tyd_ctx *ctx, const char *hero, const play *wanted);
tyd_status play_as(const char *hero, rig_script *script, void *data);

size_t a_live_node(void);

/* Calls a board from an ordinary actor. */
tyd_status call_board(const char *board, uint16_t opcode, const void *request);
const Leaderboard__Page *board_page(void);
const Leaderboard__Entry *board_entry(void);

tyd_status submit(const char *board, const Leaderboard__Score *score);
tyd_status set_rules(const char *board, const Leaderboard__Rules *rules);
tyd_status end_season(const char *board, uint32_t season);

/* As in "1 ann 30, 2 bob 20". Each lasts until the next. */
const char *spelt_page(const Leaderboard__Page *page);
const char *top_of(const char *board, uint32_t season);
const char *results_of(const char *hero);

size_t count_keys(const char *prefix);

/* Kills a node, starts another in its place, and waits until all keys are served. */
void crash_and_return(size_t node);
