#include "leaderboard_game.h"

#include <inttypes.h>

#include "../support/leaks.h"

static tyd_status on_play(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const play *wanted = msg->body.data;
    TYD_TRY(wanted->script(ctx, wanted->data));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status on_result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Leaderboard__Result *result =
        tyd_decode(ctx, &leaderboard__result__descriptor, msg->body);
    Leaderboard__Page *saved = tyd_saved(ctx);
    Leaderboard__Entry *winner = TYD_APPEND(ctx, saved, entries);
    if (result->n_top > 0) *winner = *result->top[0];
    winner->rank = result->season;
    return TYD_OK;
}

static const tyd_actor_def hero_actor = {
    .name = "hero",
    .is_persistent = true,
    .saved = &leaderboard__page__descriptor,
    .handlers = TYD_HANDLERS({.opcode = OP_PLAY, .fn = on_play, .awaits = true},
                             {.opcode = OP_RESULT, .fn = on_result})};

const tyd_module_def ranked_game =
    TYD_MODULE_DEF(.name = "ranked", .opcodes = TYD_OPCODES({5000, 5099}),
                   .actors = TYD_ACTORS(&hero_actor));

size_t a_live_node(void) {
    size_t node = 0;
    while (!rig.nodes[node]) node++;
    return node;
}

tyd_status play_send(tyd_ctx *ctx, const char *hero, const play *wanted) {
    return tyd_send_to(ctx, "hero", tyd_text(hero), OP_PLAY, TYD_BODY(*wanted));
}

typedef struct {
    const char *type;
    tyd_bytes key;
    uint16_t opcode;
    const void *request;
    tyd_bytes body;
} keyed_call;

static uint8_t reply_room[1 << 15];
static tyd_bytes last_reply;

static tyd_status call(tyd_ctx *ctx, void *data) {
    keyed_call *self = data;
    tyd_bytes reply;
    if (self->request) TYD_TRY(tyd_encode(ctx, self->request, &self->body));
    TYD_TRY(tyd_call_to(ctx, self->type, self->key, self->opcode, self->body, &reply));
    if (reply.size > sizeof reply_room) return TYD_BAD_SIZE;
    if (reply.size > 0) memcpy(reply_room, reply.data, reply.size);
    last_reply = tyd_bytes_of(reply_room, reply.size);
    return TYD_OK;
}

tyd_status play_as(const char *hero, rig_script *script, void *data) {
    play wanted = {script, data};
    return run_on(a_live_node(), call,
                  &(keyed_call){"hero", tyd_text(hero), OP_PLAY, .body = TYD_BODY(wanted)});
}

tyd_status call_board(const char *board, uint16_t opcode, const void *request) {
    return run_on(a_live_node(), call, &(keyed_call){BOARD(board), opcode, request});
}

const Leaderboard__Page *board_page(void) {
    return decode_as(last_reply, &leaderboard__page__descriptor);
}

const Leaderboard__Entry *board_entry(void) {
    return decode_as(last_reply, &leaderboard__entry__descriptor);
}

tyd_status submit(const char *board, const Leaderboard__Score *score) {
    return call_board(board, LEADERBOARD_ADMIN_SUBMIT_OPCODE, score);
}

tyd_status set_rules(const char *board, const Leaderboard__Rules *rules) {
    return call_board(board, LEADERBOARD_ADMIN_SET_RULES_OPCODE, rules);
}

tyd_status end_season(const char *board, uint32_t season) {
    return call_board(board, LEADERBOARD_ADMIN_END_SEASON_OPCODE,
                      MESSAGE(Ending, ending, .season = season));
}

const char *spelt_page(const Leaderboard__Page *page) {
    static char text[1 << 14];
    char *end = stpcpy(text, "");
    for (size_t i = 0; i < page->n_entries; i++)
        end += sprintf(end, "%s%" PRIu32 " %s %" PRId64, i ? ", " : "", page->entries[i]->rank,
                       page->entries[i]->account, page->entries[i]->score);
    return text;
}

const char *top_of(const char *board, uint32_t season) {
    OK(call_board(board, LEADERBOARD_TOP_OPCODE, TOP(.season = season)));
    return spelt_page(board_page());
}

static tyd_status spell_saved(tyd_ctx *ctx, void *text) {
    *(const char **)text = spelt_page(tyd_saved(ctx));
    return TYD_OK;
}

const char *results_of(const char *hero) {
    const char *text = NULL;
    pass(TYD_MS(100));
    OK(play_as(hero, spell_saved, (void *)&text));
    return text;
}

typedef struct {
    const char *prefix;
    size_t count;
} census;

static tyd_status take_census(tyd_ctx *ctx, void *data) {
    census *self = data;
    tyd_store_def def = {.op = TYD_STORE_SCAN, .key = tyd_text(self->prefix), .limit = 1000};
    for (tyd_bytes found;;) {
        TYD_TRY(tyd_store_call(ctx, &def, &found));
        if (found.size == 0) return TYD_OK;
        for (tyd_entry each; tyd_store_next(&found, &each); self->count++) def.after = each.key;
    }
}

size_t count_keys(const char *prefix) {
    census keys = {prefix};
    OK(run_on(a_live_node(), take_census, &keys));
    return keys.count;
}

void crash_and_return(size_t node) {
    forgive_leaks();
    rig_crash(node);
    rig_start(node);
    pass(TYD_SEC(9));
}
