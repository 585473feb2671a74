/* Random operations, against a list that is sorted afresh for each look. */
#include <stdlib.h>

#include "leaderboard_game.h"

enum { ACCOUNTS_MAX = 16000, SEASONS = 4, STEPS_MAX = 2000 };

static uint64_t chance;

static uint32_t roll(uint32_t bound) {
    chance = chance * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(chance >> 33) % bound;
}

typedef struct {
    uint32_t account;
    int64_t score;
    uint64_t reached; /* 0 if it is not listed */
} row;

static struct {
    row rows[SEASONS][ACCOUNTS_MAX]; /* a ring of seasons */
    uint32_t accounts, season;
    uint64_t clock;
    bool lower_is_better;
} model;

typedef struct {
    enum { SUBMIT, REMOVE, END } kind;
    Leaderboard__Score__Mode mode;
    uint32_t account;
    int64_t score;
    uint32_t seasons_ago; /* of a removal */
} step;

static char *account_text(uint32_t account) {
    static char text[16];
    sprintf(text, "p%u", account);
    return text;
}

static bool is_better(int64_t a, int64_t b) {
    return model.lower_is_better ? a < b : a > b;
}

static void model_take(const step *taken) {
    row *own = &model.rows[model.season % SEASONS][taken->account];
    int64_t score = taken->score;
    if (taken->kind == END) memset(model.rows[++model.season % SEASONS], 0, sizeof *model.rows);
    if (taken->kind == REMOVE)
        model.rows[(model.season - taken->seasons_ago) % SEASONS][taken->account] = (row){0};
    if (taken->kind != SUBMIT) return;
    if (taken->mode == LEADERBOARD__SCORE__MODE__ADD) score += own->score;
    if (own->reached && taken->mode == LEADERBOARD__SCORE__MODE__BEST &&
        !is_better(score, own->score))
        return;
    if (!own->reached || score != own->score) *own = (row){taken->account, score, ++model.clock};
}

static int compare_rows(const void *first, const void *second) {
    const row *a = first, *b = second;
    if (a->score != b->score) return is_better(a->score, b->score) ? -1 : 1;
    return a->reached < b->reached ? -1 : 1;
}

static row sorted[ACCOUNTS_MAX];

static uint32_t model_rank(uint32_t place) {
    while (place > 0 && sorted[place - 1].score == sorted[place].score) place--;
    return place + 1;
}

static void check_page(uint32_t total, uint32_t first, uint32_t end) {
    const Leaderboard__Page *page = board_page();
    EXPECT(page->total, total);
    EXPECT(page->offset, first);
    EXPECT(page->n_entries, (end < total ? end : total) - first);
    for (uint32_t i = 0; i < page->n_entries; i++) {
        EXPECT(strcmp(page->entries[i]->account, account_text(sorted[first + i].account)), 0);
        EXPECT(page->entries[i]->score, sorted[first + i].score);
        EXPECT(page->entries[i]->rank, model_rank(first + i));
    }
}

static void check_season(uint32_t season) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < model.accounts; i++) {
        if (model.rows[season % SEASONS][i].reached)
            sorted[total++] = model.rows[season % SEASONS][i];
    }
    qsort(sorted, total, sizeof *sorted, compare_rows);
    for (uint32_t first = 0; first <= total; first += 100) {
        OK(call_board("b", LEADERBOARD_TOP_OPCODE, TOP("", season, first, 100)));
        check_page(total, first, first + 100);
    }
    if (total == 0) return;
    uint32_t place = roll(total);
    OK(call_board("b", LEADERBOARD_NEIGHBOURS_OPCODE,
                  ABOUT("", season, account_text(sorted[place].account), 3)));
    check_page(total, place < 3 ? 0 : place - 3, place + 4);
}

/* Those from `undone_from` to `undone_to` are in an inner transaction that fails. */
typedef struct {
    step steps[STEPS_MAX];
    size_t count, undone_from, undone_to;
    bool is_sent, fails, has_end;
} batch;

static tyd_status take_steps(tyd_ctx *ctx, const batch *self, size_t first, size_t end) {
    for (const step *each = &self->steps[first]; each < &self->steps[end]; each++) {
        char *account = account_text(each->account);
        Leaderboard__Score score = *SCORE(account, &"name"[each->account % 5], each -> score, BEST);
        score.mode = each->mode;
        uint32_t season = each->seasons_ago ? model.season - each->seasons_ago : 0;
        const ProtobufCMessage *requests[] = {&score.base,
                                              &MESSAGE(Removal, removal, account, season)->base,
                                              &MESSAGE(Ending, ending, 0)->base};
        const uint16_t opcodes[] = {LEADERBOARD_ADMIN_SUBMIT_OPCODE,
                                    LEADERBOARD_ADMIN_REMOVE_ENTRY_OPCODE,
                                    LEADERBOARD_ADMIN_END_SEASON_OPCODE};
        tyd_bytes body;
        TYD_TRY(tyd_encode(ctx, requests[each->kind], &body));
        TYD_TRY(self->is_sent ? tyd_send_to(ctx, BOARD("b"), opcodes[each->kind], body)
                              : tyd_call_to(ctx, BOARD("b"), opcodes[each->kind], body, NULL));
    }
    return TYD_OK;
}

static tyd_status take_undone_steps(tyd_ctx *ctx, void *data) {
    const batch *self = data;
    TYD_TRY(take_steps(ctx, self, self->undone_from, self->undone_to));
    return TYD_REFUSED;
}

static tyd_status take_batch(tyd_ctx *ctx, void *data) {
    const batch *self = data;
    TYD_TRY(take_steps(ctx, self, 0, self->undone_from));
    tyd_status status = tyd_transact(ctx, &(tyd_transaction_def){take_undone_steps, data});
    if (status != TYD_REFUSED) return status;
    TYD_TRY(take_steps(ctx, self, self->undone_to, self->count));
    return self->fails ? TYD_FIRST_GAME_STATUS : TYD_OK;
}

static batch next;

static void play_batch(void) {
    EXPECT(rig_metric("handler_errors"), rig.expected_errors);
    rig.expected_errors += next.fails;
    EXPECT(play_as("ann", take_batch, &next), next.fails ? TYD_FIRST_GAME_STATUS : TYD_OK);
    if (next.is_sent) pass(TYD_MS(20));
    for (size_t i = 0; i < next.count && !next.fails; i++) {
        if (i < next.undone_from || i >= next.undone_to) model_take(&next.steps[i]);
    }
}

static void roll_batch(size_t count, uint32_t removals_in_100, uint32_t scores) {
    next.count = count;
    next.undone_from = roll((uint32_t)count);
    next.undone_to = next.undone_from + roll((uint32_t)(count - next.undone_from) / 2 + 1);
    next.is_sent = roll(3) == 0;
    next.fails = roll(4) == 0;
    for (size_t i = 0; i < count; i++) {
        next.steps[i].kind = roll(100) < removals_in_100 ? REMOVE : SUBMIT;
        next.steps[i].mode = (Leaderboard__Score__Mode)roll(3);
        next.steps[i].seasons_ago = !next.has_end && model.season > 1 && roll(3) == 0;
        next.steps[i].account = roll(model.accounts);
        next.steps[i].score = (int64_t)roll(scores) - scores / 3;
    }
}

static void open_model(uint64_t seed, size_t nodes, uint32_t accounts) {
    memset(&model, 0, sizeof model);
    model.accounts = accounts;
    model.season = 1;
    model.lower_is_better = seed % 2;
    chance = seed;
    rig_open((rig_def){.seed = seed, .nodes = nodes, RANKED_MODULES, .log_level = TYD_LOG_ERROR});
    OK(set_rules("b", RULES(.lower_is_better = model.lower_is_better)));
}

/* By a crash, or by a drain. */
static void restart(size_t node) {
    if (roll(2)) {
        crash_and_return(node);
    } else {
        rig_stop(node);
        rig_start(node);
        pass(TYD_SEC(2));
    }
    rig.expected_errors = rig_metric("handler_errors");
}

Test(leaderboard_model, agrees_through_undone_transactions_seasons_crashes_and_drains) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        open_model(seed, seed < 3 ? 1 : 3, seed % 2 ? 90 : 900);
        for (int round = 1; round <= 120; round++) {
            next.has_end = roll(8) == 0;
            roll_batch(1 + roll(model.accounts / 5), 15, 12);
            if (next.has_end) next.steps[roll((uint32_t)next.count)].kind = END;
            play_batch();
            size_t node = roll((uint32_t)rig.def.nodes);
            if (round % 10 == 0) restart(node);
            if (roll(10) == 0) pass(TYD_SEC(1));
            if (roll(2)) check_season(model.season);
            if (roll(2))
                check_season(model.season - roll(model.season < SEASONS ? model.season : SEASONS));
        }
        cr_assert(model.season > SEASONS);
        rig_close();
    }
}

Test(leaderboard_model, agrees_as_a_board_grows_deep_and_empties) {
    open_model(2, 1, ACCOUNTS_MAX);
    for (int round = 0; round < 40; round++) {
        roll_batch(STEPS_MAX, 2, round % 2 ? 50 : 100000);
        play_batch();
    }
    check_season(1);
    cr_assert(rig_metric("module_leaderboard_undone") > STEPS_MAX);
    cr_assert(count_keys("leaderboard/1:b/") < ACCOUNTS_MAX / 7);
    restart(0);
    check_season(1);
    next.undone_from = next.undone_to = 0;
    next.fails = false;
    for (uint32_t gone = 0; gone < ACCOUNTS_MAX;) {
        for (size_t i = 0; i < STEPS_MAX; i++)
            next.steps[i] = (step){REMOVE, .account = gone++ * 7919 % ACCOUNTS_MAX};
        play_batch();
        if (gone % (ACCOUNTS_MAX / 2) == 0) restart(0);
        if (gone >= ACCOUNTS_MAX / 2) check_season(1);
    }
    rig_close();
}
