/* Tallies mail each other numbers and set timers. A stirrer on each node keeps them busy. */
#include "tally.h"

#include "common/check.h"
#include "tally.pb-c.h"

enum {
    OP_STIR = 7000,
    OP_AUDIT,
    OP_ANSWER,
    OP_AUDITED,
    OP_MAIL_ON,
    OP_MAIL,
    OP_SET,
    OP_FIRE,
    OP_READ,
    OP_NUMBER,
    OP_KNOCK
};
enum { BURST = 3 };

struct tally_book book;

typedef struct {
    uint64_t life;
} presence;

static tyd_bytes key_of(const uint8_t *index) {
    return TYD_BODY(*index);
}

static uint8_t own_index(tyd_ctx *ctx) {
    tyd_bytes key = tyd_actor_key(ctx);
    return key.size ? *(const uint8_t *)key.data : TALLIES;
}

/* Once a later life has run, an earlier one never may. */
static void be_alone(tyd_ctx *ctx, const presence *self) {
    uint64_t *latest = &book.latest_life[own_index(ctx)];
    CHECK(self->life >= *latest);
    *latest = self->life;
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    presence *self = state;
    self->life = ++book.lives;
    be_alone(ctx, self);
    book.service_starts += own_index(ctx) == TALLIES;
    Tally *own = tyd_saved(ctx);
    while (own && own->n_last_from < TALLIES) {
        if (!TYD_APPEND(ctx, own, last_from)) return TYD_NO_MEMORY;
    }
    return TYD_OK;
}

static tyd_status mail_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    Tally *own = tyd_saved(ctx);
    for (int i = 0; i < BURST; i++) {
        uint64_t letter[] = {own_index(ctx), ++own->sent};
        TYD_TRY(tyd_send_to(ctx, "tally", msg->body, OP_MAIL, TYD_BODY(letter)));
    }
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status take_mail(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    const uint64_t *letter = msg->body.data;
    Tally *own = tyd_saved(ctx);
    own->disorders += letter[1] <= own->last_from[letter[0]];
    own->last_from[letter[0]] = letter[1];
    own->received++;
    return TYD_OK;
}

static tyd_status set_timer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    if (tyd_durable_due(ctx, "bell", &(tyd_wall_time){0}) == TYD_OK)
        return tyd_reply_status(ctx, msg, TYD_REFUSED);
    tyd_durable_def bell = {"bell", "fire", .after = TYD_MS(1) << tyd_random(ctx, 13)};
    TYD_TRY(tyd_durable_start(ctx, &bell));
    ((Tally *)tyd_saved(ctx))->sent++;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status fire(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    ((Tally *)tyd_saved(ctx))->firings++;
    return TYD_OK;
}

static tyd_status read_out(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    const Tally *own = tyd_saved(ctx);
    uint64_t figures[] = {own->sent, own->received, own->firings, own->disorders};
    return tyd_reply(ctx, msg, TYD_BODY(figures));
}

/* From an ordinary actor, so some may be lost, but none may come twice or late. */
static tyd_status take_number(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    const uint64_t *letter = msg->body.data;
    uint64_t *last = &book.last_number[letter[0]][own_index(ctx)];
    CHECK(letter[1] > *last);
    *last = letter[1];
    book.numbers_handled++;
    return TYD_OK;
}

static tyd_status knock(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    be_alone(ctx, state);
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static const tyd_actor_def tally_actor = {
    .name = "tally",
    .is_persistent = true,
    .saved = &tally__descriptor,
    .state_size = sizeof(presence),
    .on_start = start,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_MAIL_ON, .fn = mail_on}, {.opcode = OP_MAIL, .fn = take_mail},
        {.opcode = OP_SET, .fn = set_timer}, {.opcode = OP_FIRE, .fn = fire, .name = "fire"},
        {.opcode = OP_READ, .fn = read_out}, {.opcode = OP_NUMBER, .fn = take_number}),
};

static const tyd_actor_def keeper_actor = {
    .name = "keeper",
    .route = TYD_SERVICE,
    .state_size = sizeof(presence),
    .on_start = start,
    .handlers =
        TYD_HANDLERS({.opcode = OP_KNOCK, .fn = knock}, {.opcode = OP_NUMBER, .fn = take_number}),
};

typedef struct {
    uint64_t stream;
    uint64_t last_number;
} stirrer;

static tyd_status start_stirrer(tyd_ctx *ctx, void *state) {
    ((stirrer *)state)->stream = book.streams++;
    CHECK(book.streams <= STREAMS_MAX);
    return TYD_OK;
}

static tyd_status ask(tyd_ctx *ctx, uint8_t index, uint16_t opcode, tyd_bytes body) {
    tyd_ask_def def = {tyd_find(ctx, "keeper"), opcode, opcode == OP_READ ? OP_AUDITED : OP_ANSWER,
                       body, .timeout = TYD_FOREVER};
    tyd_status status =
        index == TALLIES ? tyd_ask(ctx, &def) : tyd_ask_to(ctx, "tally", key_of(&index), &def);
    book.failures += status != TYD_OK;
    return TYD_OK;
}

static tyd_status send_numbers(tyd_ctx *ctx, stirrer *self, uint8_t index) {
    for (int i = 0; i < BURST; i++) {
        uint64_t letter[] = {self->stream, ++self->last_number};
        tyd_status status =
            index == TALLIES
                ? tyd_send(ctx, tyd_find(ctx, "keeper"), OP_NUMBER, TYD_BODY(letter))
                : tyd_send_to(ctx, "tally", key_of(&index), OP_NUMBER, TYD_BODY(letter));
        ++*(status == TYD_OK ? &book.numbers_sent : &book.failures);
    }
    return TYD_OK;
}

static tyd_status stir(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    uint32_t choice = *(const uint32_t *)msg->body.data;
    uint8_t index = (uint8_t)tyd_random(ctx, TALLIES), other = (uint8_t)tyd_random(ctx, TALLIES);
    switch (choice % 6) {
    case 0: return ask(ctx, index, OP_SET, TYD_NO_BODY);
    case 1: return ask(ctx, TALLIES, OP_KNOCK, TYD_NO_BODY);
    case 2: return send_numbers(ctx, state, (uint8_t)tyd_random(ctx, TALLIES + 1));
    default: return ask(ctx, index, OP_MAIL_ON, key_of(&other));
    }
}

static tyd_status audit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    for (int index = 0; index < TALLIES; index++) ask(ctx, (uint8_t)index, OP_READ, TYD_NO_BODY);
    return TYD_OK;
}

static tyd_status take_answer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ++*(msg->status == TYD_OK || msg->status == TYD_REFUSED ? &book.answers : &book.failures);
    return TYD_OK;
}

static tyd_status take_figures(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if (msg->status != TYD_OK) return TYD_OK;
    const uint64_t *figures = msg->body.data;
    book.audited++;
    book.sent += figures[0];
    book.received += figures[1];
    book.firings += figures[2];
    book.disorders += figures[3];
    return TYD_OK;
}

static void count_loss(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    book.failures += notice->count;
}

static const tyd_actor_def stirrer_actor = {
    .name = "stirrer",
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .state_size = sizeof(stirrer),
    .on_start = start_stirrer,
    .on_undelivered = count_loss,
    .handlers = TYD_HANDLERS({.opcode = OP_STIR, .fn = stir}, {.opcode = OP_AUDIT, .fn = audit},
                             {.opcode = OP_ANSWER, .fn = take_answer},
                             {.opcode = OP_AUDITED, .fn = take_figures}),
};

const tyd_module_def tally_module =
    TYD_MODULE_DEF(.name = "tally", .opcodes = TYD_OPCODES({7000, 7099}),
                   .actors = TYD_ACTORS(&tally_actor, &keeper_actor, &stirrer_actor));

void tally_stir(tyd_runtime *node, uint32_t choice) {
    tyd_post(node, tyd_runtime_find(node, "stirrer"), OP_STIR, TYD_BODY(choice));
}

void tally_audit(tyd_runtime *node) {
    book.audited = book.sent = book.received = book.firings = book.disorders = 0;
    CHECK(tyd_post(node, tyd_runtime_find(node, "stirrer"), OP_AUDIT, TYD_NO_BODY) == TYD_OK);
}
