/* The traders, the brokers that set them going, and the audit. */
#include "market.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/tickyard.h>

#include "trader.pb-c.h"

enum {
    OP_ERRAND = 7000,
    OP_MARK,
    OP_SHOW,
    OP_VISIT,
    OP_OUTCOME,
    OP_WORD,
    OP_STIR,
    OP_ECHO,
    OP_AUDIT
};
enum { BROKERS = 4, POTS = 2, DEPTH_MAX = 3, ERRANDS_PER_RUN = 1500 };

struct market market;
static tyd_actor brokers[BROKERS], witness, echo;

void market_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken: %s\n", file, line, condition);
    abort();
}

static uint32_t below(tyd_ctx *ctx, uint32_t bound) {
    return (uint32_t)tyd_random(ctx, bound);
}

static tyd_bytes letter(uint32_t index) {
    return tyd_bytes_of(&"abcdefgh"[index], 1);
}

static tyd_bytes any_trader(tyd_ctx *ctx) {
    return letter(below(ctx, TRADERS));
}

static uint32_t number_in(const tyd_msg *msg) {
    return *(const uint32_t *)msg->body.data;
}

static uint32_t new_errand(errand_kind kind, uint32_t parent) {
    uint32_t number = ++market.errand_count;
    MUST(number < ERRANDS_MAX);
    uint32_t depth = parent ? market.errands[market.deeds[parent].errand].depth + 1 : 0;
    market.errands[number] = (errand){kind, parent, .depth = depth};
    return number;
}

static tyd_status note_outcome(uint32_t number, tyd_status status) {
    MUST(!market.errands[number].has_outcome);
    market.errands[number].has_outcome = true;
    return market.errands[number].outcome = status;
}

static tyd_status keep_mark(tyd_ctx *ctx, uint32_t own) {
    Trader *self = tyd_saved(ctx);
    if (!self) return tyd_call_to(ctx, "trader", any_trader(ctx), OP_MARK, TYD_BODY(own), NULL);
    uint32_t *mark = TYD_APPEND(ctx, self, deeds);
    MUST(mark);
    *mark = own;
    return TYD_OK;
}

static tyd_status begin_deed(tyd_ctx *ctx, uint32_t number, uint32_t *own) {
    *own = market.errands[number].last_deed = ++market.deed_count;
    MUST(*own < sizeof market.deeds / sizeof *market.deeds);
    market.deeds[*own] = (deed){.errand = number};
    return keep_mark(ctx, *own);
}

static tyd_status carry_out(tyd_ctx *ctx, void *number);

/* Often the caller goes on after an error, so that only the failed part may be undone. */
static tyd_status perhaps_ignore(tyd_ctx *ctx, tyd_status status) {
    return below(ctx, 3) == 0 ? status : TYD_OK;
}

static tyd_status call_another(tyd_ctx *ctx, uint32_t own) {
    uint32_t number = new_errand(ERRAND_WITHIN, own);
    Trader *self = tyd_saved(ctx);
    market.errands[number].gems = self ? 1 + below(ctx, 9) : 0;
    tyd_actor other;
    tyd_status status =
        below(ctx, 6) == 0 && tyd_actor_for(ctx, "trader", any_trader(ctx), &other) == TYD_OK
            ? tyd_call_within(ctx, other, OP_ERRAND, TYD_BODY(number), TYD_MS(1 + below(ctx, 8)),
                              NULL)
            : tyd_call_to(ctx, "trader", any_trader(ctx), OP_ERRAND, TYD_BODY(number), NULL);
    if (self && status == TYD_OK) self->gems -= market.errands[number].gems;
    return perhaps_ignore(ctx, note_outcome(number, status));
}

static tyd_status nest(tyd_ctx *ctx, uint32_t own) {
    uint32_t number = new_errand(ERRAND_WITHIN, own);
    tyd_status status = tyd_transact(ctx, &(tyd_transaction_def){carry_out, .data = &number});
    return perhaps_ignore(ctx, note_outcome(number, status));
}

static tyd_status send_gold(tyd_ctx *ctx, uint32_t own) {
    uint32_t number = new_errand(ERRAND_MAIL, own);
    errand *mail = &market.errands[number];
    Trader *self = tyd_saved(ctx);
    mail->is_refused = below(ctx, 8) == 0;
    mail->may_save = true;
    mail->gold = self && !mail->is_refused ? 1 + below(ctx, 9) : 0;
    if (self) self->gold -= mail->gold;
    return tyd_send_to(ctx, "trader", any_trader(ctx), OP_ERRAND, TYD_BODY(number));
}

static tyd_status ask_about(tyd_ctx *ctx, uint32_t number) {
    tyd_ask_def ask = {.opcode = OP_ERRAND, OP_OUTCOME, TYD_BODY(number), .tag = number};
    return tyd_ask_to(ctx, "trader", any_trader(ctx), &ask);
}

static tyd_status ask_another(tyd_ctx *ctx, uint32_t own) {
    return ask_about(ctx, new_errand(ERRAND_ASK, own));
}

static tyd_status set_timer(tyd_ctx *ctx, uint32_t own) {
    if (!tyd_saved(ctx)) return TYD_OK;
    uint32_t number = new_errand(ERRAND_MAIL, own);
    char name[16];
    snprintf(name, sizeof name, "%u", number);
    return tyd_durable_start(ctx,
                             &(tyd_durable_def){name, "errand", .after = TYD_MS(1 + below(ctx, 99)),
                                                .body = TYD_BODY(number)});
}

static tyd_status read_pot(tyd_ctx *ctx, tyd_bytes key, int64_t *gems) {
    tyd_entry pot;
    tyd_status status = tyd_store_get(ctx, key, &pot);
    *gems = 0;
    if (status == TYD_OK) memcpy(gems, pot.value.data, sizeof *gems);
    return status == TYD_NOT_FOUND ? TYD_OK : status;
}

static tyd_status fill_pot(tyd_ctx *ctx, uint32_t own) {
    Trader *self = tyd_saved(ctx);
    if (!self) return TYD_OK;
    tyd_bytes key = letter(below(ctx, POTS));
    int64_t gems;
    TYD_TRY(read_pot(ctx, key, &gems));
    gems++;
    self->gems--;
    return tyd_store_put(ctx, key, TYD_BODY(gems));
}

typedef struct {
    uint32_t deed;
    uint32_t trader; /* or TRADERS */
    uint64_t serial;
} word;

static tyd_status tell_witness(tyd_ctx *ctx, uint32_t own) {
    tyd_bytes key = tyd_actor_key(ctx);
    word told = {own, key.size ? (uint32_t)(*(const char *)key.data - 'a') : TRADERS,
                 ++market.words_told};
    return perhaps_ignore(ctx, tyd_send(ctx, witness, OP_WORD, TYD_BODY(told)));
}

static tyd_status wait_for_something(tyd_ctx *ctx, uint32_t own) {
    tyd_actor ordinary = below(ctx, 4) ? echo : brokers[below(ctx, BROKERS)];
    return perhaps_ignore(ctx, below(ctx, 2) ? tyd_sleep(ctx, TYD_MS(below(ctx, 12)))
                                             : tyd_call_within(ctx, ordinary, OP_ECHO, TYD_NO_BODY,
                                                               TYD_MS(50), NULL));
}

static tyd_status go_wrong(tyd_ctx *ctx, uint32_t own) {
    tyd_actor other;
    switch (tyd_saved(ctx) ? below(ctx, 5) : 4) {
    case 0: return tyd_fail(ctx, TYD_FAILED);
    case 1: return tyd_stop(ctx, tyd_self(ctx));
    case 2:
        if (tyd_actor_for(ctx, "trader", any_trader(ctx), &other) == TYD_OK) tyd_stop(ctx, other);
        return TYD_OK;
    default: return TYD_FAILED;
    }
}

static tyd_status (*const actions[])(tyd_ctx *ctx, uint32_t own) = {
    call_another, call_another, call_another, call_another,       nest,
    send_gold,    send_gold,    ask_another,  set_timer,          fill_pot,
    tell_witness, tell_witness, go_wrong,     wait_for_something,
};

static bool is_lively(const errand *own) {
    return !market.is_calm && own->depth < DEPTH_MAX && market.errand_count < ERRANDS_PER_RUN;
}

static tyd_status carry_out(tyd_ctx *ctx, void *number) {
    const errand *task = &market.errands[*(uint32_t *)number];
    Trader *self = tyd_saved(ctx);
    uint32_t own;
    TYD_TRY(begin_deed(ctx, *(uint32_t *)number, &own));
    if (self) self->gold += task->gold;
    if (self) self->gems += task->gems;
    if (task->is_refused) return TYD_REFUSED;
    for (uint32_t left = is_lively(task) ? below(ctx, 4) : 0; left > 0; left--)
        TYD_TRY(actions[below(ctx, sizeof actions / sizeof *actions)](ctx, own));
    if (!task->may_save || !is_lively(task) || below(ctx, 8) != 0) return TYD_OK;

    /* Mail that is handled as a call can't save. */
    tyd_status status = tyd_save(ctx);
    if (status != TYD_OK) return status == TYD_INVALID ? TYD_OK : status;
    market.deeds[own].is_told = true;
    return carry_out(ctx, &(uint32_t){new_errand(ERRAND_SEQUEL, own)});
}

/* Some look around and wait before they change anything. */
static tyd_status on_errand(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint32_t number = number_in(msg);
    const Trader *self = tyd_saved(ctx);
    if (is_lively(&market.errands[number]) && below(ctx, 8) == 0) {
        if (self->n_deeds > 0 && market.errands[number].kind == ERRAND_ORDER)
            tell_witness(ctx, self->deeds[self->n_deeds - 1]);
        tyd_call_to(ctx, "trader", any_trader(ctx), OP_SHOW, TYD_NO_BODY, NULL);
        TYD_TRY(wait_for_something(ctx, 0));
    }
    TYD_TRY(carry_out(ctx, &number));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status on_mark(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    TYD_TRY(keep_mark(ctx, number_in(msg)));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

typedef struct {
    int64_t gold, gems, visits;
} holdings;

static tyd_status on_show(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Trader *self = tyd_saved(ctx);
    for (size_t i = 0; msg->body.size > 0 && i < self->n_deeds; i++) {
        deed *found = &market.deeds[self->deeds[i]];
        MUST(!found->is_kept);
        found->is_kept = true;
        market.errands[found->errand].kept++;
    }
    holdings own = {self->gold, self->gems, self->visits};
    return tyd_reply(ctx, msg, TYD_BODY(own));
}

static tyd_status on_visit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Trader *)tyd_saved(ctx))->visits++;
    market.visits++;
    return TYD_OK;
}

static tyd_status on_outcome(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    note_outcome((uint32_t)msg->tag, msg->status);
    return TYD_OK;
}

static tyd_status on_word(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const word *heard = msg->body.data;
    market.deeds[heard->deed].is_told = true;
    if (heard->trader == TRADERS) return TYD_OK;
    MUST(heard->serial > market.words_heard[heard->trader]);
    market.words_heard[heard->trader] = heard->serial;
    return TYD_OK;
}

static tyd_status on_echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status add_up(tyd_ctx *ctx, tyd_bytes body, holdings *sum) {
    *sum = (holdings){0};
    for (uint32_t i = 0; i < POTS; i++) {
        int64_t gems;
        TYD_TRY(read_pot(ctx, letter(i), &gems));
        sum->gems += gems;
    }
    for (uint32_t i = 0; i < TRADERS; i++) {
        tyd_bytes reply;
        TYD_TRY(tyd_call_to(ctx, "trader", letter(i), OP_SHOW, body, &reply));
        const holdings *shown = reply.data;
        *sum = (holdings){sum->gold + shown->gold, sum->gems + shown->gems,
                          sum->visits + shown->visits};
    }
    return TYD_OK;
}

static tyd_status count_gems(tyd_ctx *ctx, void *sum) {
    return add_up(ctx, TYD_NO_BODY, sum);
}

static tyd_status on_stir(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint32_t number = new_errand(ERRAND_ORDER, 0), choice = below(ctx, 10);
    market.errands[number].may_save = choice < 6;
    holdings sum;
    if (choice < 4) {
        ask_about(ctx, number);
    } else if (choice < 5) {
        tyd_send_to(ctx, "trader", any_trader(ctx), OP_ERRAND, TYD_BODY(number));
        tyd_send_to(ctx, "trader", any_trader(ctx), OP_VISIT, TYD_NO_BODY);
    } else if (choice < 6) {
        note_outcome(
            number, tyd_call_to(ctx, "trader", any_trader(ctx), OP_ERRAND, TYD_BODY(number), NULL));
    } else if (choice < 9) {
        tyd_bytes id = below(ctx, 2) ? TYD_BODY(number) : TYD_NO_BODY;
        tyd_transaction_def def = {carry_out, &number, id};
        if (note_outcome(number, tyd_transact(ctx, &def)) == TYD_OK && id.size > 0)
            tyd_transact(ctx, &def);
    } else if (tyd_transact(ctx, &(tyd_transaction_def){count_gems, .data = &sum}) == TYD_OK) {
        MUST(sum.gems == 0);
        market.gem_counts++;
    }
    return TYD_OK;
}

static void check_errand(uint32_t number) {
    const errand *task = &market.errands[number];
    bool is_due = task->kind == ERRAND_ORDER || market.deeds[task->parent].is_kept;
    bool has_worked = task->has_outcome && task->outcome == TYD_OK;
    bool has_failed = task->has_outcome && !has_worked && task->outcome != TYD_TIMEOUT;
    bool is_right = task->kept <= is_due;
    if (task->kind == ERRAND_WITHIN) {
        is_right = task->kept == (is_due && has_worked);
    } else if (task->kind == ERRAND_MAIL) {
        is_right = task->kept == (is_due && !task->is_refused);
    } else if (has_worked || has_failed) {
        is_right &= task->kept == has_worked || (has_failed && task->may_save);
    }
    if (is_right) return;
    fprintf(stderr, "errand %u, of kind %d and outcome %d, is kept %u times, and its parent %d\n",
            number, task->kind, task->has_outcome ? task->outcome : -1, task->kept, is_due);
    abort();
}

static tyd_status on_audit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    holdings sum;
    MUST(add_up(ctx, tyd_text("with deeds"), &sum) == TYD_OK);
    for (uint32_t i = 1; i <= market.errand_count; i++) check_errand(i);
    for (uint32_t i = 1; i <= market.deed_count; i++)
        MUST(market.deeds[i].is_kept || !market.deeds[i].is_told);
    MUST(sum.gold == 0 && sum.gems == 0);
    MUST(market.has_crashed ? sum.visits <= market.visits : sum.visits == market.visits);
    market.is_audited = true;
    return TYD_OK;
}

static tyd_status on_start(tyd_ctx *ctx, void *state) {
    if (market.is_calm || below(ctx, 6) != 0) return TYD_OK;
    return carry_out(ctx, &(uint32_t){new_errand(ERRAND_ORDER, 0)});
}

static void on_stop(tyd_ctx *ctx, void *state) {
    if (market.is_calm || below(ctx, 6) != 0) return;
    uint32_t number = new_errand(ERRAND_ORDER, 0);
    tyd_transact(ctx, &(tyd_transaction_def){carry_out, .data = &number});
}

static const tyd_actor_def trader = {
    .name = "trader",
    .is_persistent = true,
    .saved = &trader__descriptor,
    .lazy = TYD_LAZY("visits"),
    .on_start = on_start,
    .on_stop = on_stop,
    .start_awaits = true,
    .stop_awaits = true,
    .handlers = TYD_HANDLERS({OP_ERRAND, .awaits = true, .fn = on_errand, .name = "errand"},
                             {OP_MARK, .fn = on_mark}, {OP_SHOW, .fn = on_show},
                             {OP_VISIT, .fn = on_visit}, {OP_OUTCOME, .fn = on_outcome}),
};

static const tyd_actor_def broker = {
    .name = "broker",
    .handlers = TYD_HANDLERS({OP_STIR, .awaits = true, .fn = on_stir},
                             {OP_AUDIT, .awaits = true, .fn = on_audit}, {OP_ECHO, .fn = on_echo},
                             {OP_WORD, .fn = on_word}, {OP_OUTCOME, .fn = on_outcome}),
};

static tyd_status spawn_anywhere(tyd_ctx *ctx, tyd_actor *actor) {
    return tyd_spawn(ctx, &(tyd_spawn_def){"broker", .place = TYD_BY_KEY, .key = below(ctx, 64)},
                     actor);
}

static tyd_status spawn_brokers(tyd_ctx *ctx, void *state) {
    for (size_t i = 0; i < BROKERS; i++) TYD_TRY(spawn_anywhere(ctx, &brokers[i]));
    TYD_TRY(spawn_anywhere(ctx, &witness));
    return spawn_anywhere(ctx, &echo);
}

static const tyd_actor_def founder = {"founder", .route = TYD_SERVICE, .on_start = spawn_brokers};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "market", .opcodes = TYD_OPCODES({7000, 7999}),
                   .actors = TYD_ACTORS(&trader, &broker, &founder));

void market_load(tyd_runtime *runtime) {
    MUST(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
}

/* It is refused while the store is down. */
void market_reload(tyd_runtime *runtime) {
    tyd_runtime_reload(runtime, &(tyd_reload_def){"market", .module = &module}, 1, NULL, NULL);
}

void market_stir(tyd_sim *sim, uint32_t choice) {
    tyd_post(tyd_sim_runtime(sim), brokers[choice % BROKERS], OP_STIR, TYD_NO_BODY);
}

void market_audit(tyd_sim *sim) {
    MUST(tyd_post(tyd_sim_runtime(sim), brokers[0], OP_AUDIT, TYD_NO_BODY) == TYD_OK);
    tyd_sim_advance(sim, TYD_SEC(5));
    MUST(market.is_audited);
}
