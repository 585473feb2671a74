/* Draws the builds, and runs their actors. */
#include "churn.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/random.h"
#include "common/check.h"
#include "purse.pb-c.h"

enum { OP_TICK = 8000, OP_ANSWER, OP_CALM, OP_AUDIT, OP_PAY_ON, OP_RECEIVE, OP_BALANCE, OP_CRASH };
enum { OP_NAP = 8010, OP_FIRST = 8020, OPTIONAL = 4, OP_GRAFTED = 8100 };
enum { MOTES = 12, CELLS = 6, VERSIONS = 4 };

static struct {
    _Atomic int64_t sent, handled, noticed, asked, answered, started;
    random_source random;
    uint32_t version;
    struct drawing *drawings;
} churn;

/* It owns memory from its start to its stop, and has a layout for each version. */
typedef struct {
    uint32_t version;
    uint32_t *token;
} life;

static tyd_status start_life(life *self, uint32_t version) {
    CHECK(!self->token && (self->token = malloc(sizeof *self->token)));
    *self->token = self->version = version;
    churn.started++;
    return TYD_OK;
}

static void stop_life(tyd_ctx *ctx, void *state) {
    life *self = state;
    CHECK(self->token && *self->token == self->version);
    free(self->token);
    self->token = NULL;
    churn.started--;
}

static tyd_status start_at_once(tyd_ctx *ctx, void *state) {
    return start_life(state, (uint32_t)tyd_setting_integer(ctx, "version"));
}

static tyd_status start_slowly(tyd_ctx *ctx, void *state) {
    TYD_TRY(tyd_sleep(ctx, TYD_MS(1)));
    return start_at_once(ctx, state);
}

static void stop_slowly(tyd_ctx *ctx, void *state) {
    tyd_sleep(ctx, TYD_MS(1));
    stop_life(ctx, state);
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    life *self = state;
    *self = *(const life *)old->state.data;
    CHECK(self->version == old->version);
    *self->token = self->version = (uint32_t)tyd_setting_integer(ctx, "version");
    return TYD_OK;
}

static tyd_status take(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const life *self = state;
    CHECK(self->token && self->version == tyd_setting_integer(ctx, "version"));
    if (msg->timer.bits) return TYD_OK;
    if (tyd_random(ctx, 4) == 0)
        tyd_timer_start(ctx, &(tyd_timer_def){TYD_MS(5), .opcode = msg->opcode, .body = msg->body},
                        NULL);
    churn.handled += msg->body.size == 0 || *(const bool *)msg->body.data;
    if (msg->opcode == OP_NAP) tyd_sleep(ctx, TYD_MS((int64_t)tyd_random(ctx, 6)));
    if (msg->opcode == OP_CRASH) tyd_fail(ctx, TYD_FIRST_GAME_STATUS);
    tyd_reply(ctx, msg, TYD_NO_BODY);
    return TYD_OK;
}

static tyd_status take_only_empty(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    CHECK(msg->body.size == 0);
    return take(ctx, state, msg);
}

static tyd_status pay_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    char key = (char)tyd_random(ctx, CELLS);
    if (tyd_send_to(ctx, "cell", TYD_BODY(key), OP_RECEIVE, TYD_NO_BODY) == TYD_OK)
        ((Purse *)tyd_saved(ctx))->gold--;
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status receive(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Purse *self = tyd_saved(ctx);
    self->gold += msg->opcode == OP_RECEIVE;
    return tyd_reply(ctx, msg, TYD_BODY(self->gold));
}

static void ignore_notice(tyd_ctx *ctx, void *state, const tyd_notice *notice) {}

typedef struct {
    tyd_actor motes[MOTES];
    tyd_timer ticks;
} driver;

/* 0 if there is none just now. */
static tyd_actor draw_target(tyd_ctx *ctx, driver *self) {
    char key = (char)tyd_random(ctx, CELLS);
    tyd_actor cell = {0};
    switch (tyd_random(ctx, 4)) {
    case 0: return tyd_find(ctx, "oracle");
    case 1: tyd_actor_for(ctx, "cell", TYD_BODY(key), &cell); return cell;
    default: break;
    }
    tyd_actor *mote = &self->motes[tyd_random(ctx, MOTES)];
    if (tyd_random(ctx, 8) > 0) return *mote;
    tyd_stop(ctx, *mote);
    tyd_spawn(ctx, &(tyd_spawn_def){"mote", .place = TYD_BY_KEY, .key = tyd_random(ctx, 0)}, mote);
    return (tyd_actor){0};
}

static uint16_t draw_opcode(tyd_ctx *ctx) {
    static const uint16_t others[] = {OP_NAP, OP_GRAFTED, OP_GRAFTED, OP_PAY_ON, OP_PAY_ON};
    uint64_t lot = tyd_random(ctx, OPTIONAL + COUNT_OF(others));
    return lot < OPTIONAL ? (uint16_t)(OP_FIRST + lot) : others[lot - OPTIONAL];
}

/* A body says whether its message is a send. The notice of a spawn has the opcode 0, and those that
 * are merged into it can't be told apart, so sends come from an actor that spawns nothing. */
static tyd_status tick(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    for (int i = 0; i < 4; i++) {
        tyd_actor to = draw_target(ctx, state);
        uint16_t opcode = tyd_random(ctx, 50) == 0 ? OP_CRASH : draw_opcode(ctx);
        if (!to.bits) continue;
        if (opcode != OP_PAY_ON && tyd_random(ctx, 2)) {
            tyd_ask_def order = {to, .opcode = opcode};
            CHECK(tyd_send(ctx, tyd_find(ctx, "sender"), OP_TICK, TYD_BODY(order)) == TYD_OK);
            continue;
        }
        churn.asked++;
        tyd_ask_def ask = {to, opcode, OP_ANSWER, TYD_BODY((bool){false}), .timeout = TYD_FOREVER};
        if (tyd_ask(ctx, &ask) != TYD_OK) churn.answered++;
    }
    return TYD_OK;
}

static tyd_status send_one(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const tyd_ask_def *order = msg->body.data;
    churn.sent++;
    tyd_bytes body = tyd_bytes_of(&(bool){true}, tyd_random(ctx, 2));
    if (tyd_send(ctx, order->to, order->opcode, body) != TYD_OK) churn.noticed++;
    return TYD_OK;
}

static void count_notice(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    churn.noticed += (int64_t)notice->count;
}

static tyd_status count_answer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    churn.answered++;
    return TYD_OK;
}

static tyd_status start_driver(tyd_ctx *ctx, void *state) {
    return tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(1), .opcode = OP_TICK},
                           &((driver *)state)->ticks);
}

static tyd_status calm(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_timer_cancel(ctx, ((driver *)state)->ticks);
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status audit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    int64_t total = 0;
    for (int i = 0; i < CELLS; i++) {
        char key = (char)i;
        tyd_bytes reply;
        TYD_TRY(tyd_call_to(ctx, "cell", TYD_BODY(key), OP_BALANCE, TYD_NO_BODY, &reply));
        total += *(const int64_t *)reply.data;
    }
    return tyd_reply_status(ctx, msg, total == 0 ? TYD_OK : TYD_REFUSED);
}

static const tyd_actor_def driver_actor = {
    "driver",
    sizeof(driver),
    .route = TYD_SERVICE,
    .is_on_each_node = true,
    .on_start = start_driver,
    .on_undelivered = ignore_notice,
    .handlers = TYD_HANDLERS({OP_TICK, .fn = tick}, {OP_ANSWER, .fn = count_answer},
                             {OP_CALM, .fn = calm}, {OP_AUDIT, .fn = audit, .awaits = true})};

static const tyd_actor_def sender_actor = {"sender",
                                           .route = TYD_SERVICE,
                                           .is_on_each_node = true,
                                           .mailbox = 1 << 20,
                                           .on_undelivered = count_notice,
                                           .handlers = TYD_HANDLERS({OP_TICK, .fn = send_one})};

struct drawing {
    struct drawing *next;
    tyd_handler_def handlers[3][OPTIONAL + 5];
    tyd_actor_def types[3];
    const tyd_actor_def *actors[5];
    tyd_setting_def setting;
    tyd_opcode_range range;
    tyd_module_def module;
};

static bool toss(uint64_t one_in) {
    return random_below(&churn.random, one_in) == 0;
}

static struct drawing *new_drawing(const char *name, uint16_t first_opcode, uint32_t version) {
    static const char *const versions[VERSIONS] = {"0", "1", "2", "3"};
    struct drawing *self = calloc(1, sizeof *self);
    if (!self) abort();
    self->next = churn.drawings;
    self->setting = (tyd_setting_def){"version", TYD_INTEGER, .fallback = versions[version]};
    self->range = (tyd_opcode_range){first_opcode, (uint16_t)(first_opcode + 99)};
    self->module = (tyd_module_def)TYD_MODULE_DEF(.name = name, .opcodes = {&self->range, 1},
                                                  .actors = {self->actors, 0},
                                                  .settings = {&self->setting, 1});
    return churn.drawings = self;
}

static tyd_actor_def *add_part(struct drawing *self, size_t which, uint32_t version) {
    bool is_slow = toss(3);
    self->types[which] = (tyd_actor_def){.state_size = sizeof(life) + (size_t)40 * version,
                                         .state_room = sizeof(life) + (size_t)40 * VERSIONS,
                                         .state_version = version,
                                         .on_migrate = migrate,
                                         .on_start = is_slow ? start_slowly : start_at_once,
                                         .on_stop = is_slow ? stop_slowly : stop_life,
                                         .start_awaits = is_slow,
                                         .stop_awaits = is_slow,
                                         .handlers = {self->handlers[which], 0}};
    self->actors[self->module.actors.count++] = &self->types[which];
    return &self->types[which];
}

static void add_handler(tyd_actor_def *type, tyd_handler_def handler) {
    ((tyd_handler_def *)type->handlers.items)[type->handlers.count++] = handler;
}

static void add_type(struct drawing *self, size_t which, bool is_whole) {
    tyd_actor_def *type = add_part(self, which, churn.version);
    type->name = (const char *[]){"mote", "oracle", "cell"}[which];
    type->on_undelivered = ignore_notice;
    type->mailbox = toss(2) ? 4 : 0;
    add_handler(type, (tyd_handler_def){OP_NAP, .fn = take, .awaits = true});
    for (int i = 0; i < OPTIONAL; i++) {
        tyd_handler_def handler = {(uint16_t)(OP_FIRST + i), .fn = take};
        if (toss(4))
            handler = (tyd_handler_def){handler.opcode, .fn = take_only_empty, .size = TYD_EMPTY};
        if (!toss(3)) add_handler(type, handler);
    }
    if (which == 0) add_handler(type, (tyd_handler_def){OP_CRASH, .fn = take});
    if (which == 0 && toss(2)) type->restarts = 3, type->restart_delay = TYD_MS(2);
    if (which == 1) type->route = TYD_SERVICE;
    if (which < 2) return;
    type->is_persistent = true;
    type->saved = &purse__descriptor;
    add_handler(type, (tyd_handler_def){OP_PAY_ON, .fn = pay_on});
    add_handler(type, (tyd_handler_def){OP_BALANCE, .fn = receive});
    if (is_whole || !toss(4))
        add_handler(type, (tyd_handler_def){OP_RECEIVE, .fn = receive, .name = "receive"});
}

static const tyd_module_def *draw_churn(bool is_whole) {
    churn.version += churn.version + 1 < VERSIONS && toss(8);
    struct drawing *self = new_drawing("churn", OP_TICK, churn.version);
    self->actors[self->module.actors.count++] = &driver_actor;
    self->actors[self->module.actors.count++] = &sender_actor;
    for (size_t i = 0, first = random_below(&churn.random, 3); i < 3; i++) {
        if (is_whole || !toss(5)) add_type(self, (first + i) % 3, is_whole);
    }
    return &self->module;
}

static tyd_status start_graft(tyd_ctx *ctx, void *state) {
    return tyd_random(ctx, 4) == 0 ? TYD_FIRST_GAME_STATUS : TYD_OK;
}

static const tyd_module_def *draw_graft(void) {
    struct drawing *self = new_drawing("graft", OP_GRAFTED, churn.version);
    self->module.on_start = start_graft;
    for (size_t which = 0; which < 3; which++) {
        if (toss(2)) continue;
        tyd_actor_def *part = add_part(self, which, churn.version);
        part->extends = (const char *[]){"mote", "oracle", "cell"}[which];
        if (which == 2) part->saved = &purse__descriptor;
        add_handler(part, (tyd_handler_def){OP_GRAFTED, .fn = take});
    }
    return &self->module;
}

const tyd_module_def *churn_begin(uint64_t seed) {
    churn = (__typeof__(churn)){.random.state = hash_mix(seed)};
    return draw_churn(false);
}

/* The two modules may not fit together, or a version may go back, or the graft may not start. */
void churn_change(tyd_runtime *runtime) {
    tyd_reload_def def = {.module = toss(3) ? draw_graft() : draw_churn(false)};
    if (toss(6)) def = (tyd_reload_def){def.module->name, .previous = true};
    tyd_error error;
    tyd_status foreseen = tyd_runtime_check_reload(runtime, &def, 1, NULL);
    tyd_status status = tyd_runtime_reload(runtime, &def, 1, NULL, &error);
    bool is_passing = foreseen == TYD_LIMIT || foreseen == TYD_REFUSED;
    CHECK(status == foreseen || is_passing ||
          (foreseen == TYD_OK && status == TYD_FIRST_GAME_STATUS));
    CHECK(foreseen == TYD_OK || foreseen == TYD_NOT_FOUND || foreseen == TYD_CONFLICT ||
          is_passing);
}

static tyd_status call_driver(tyd_runtime *runtime, uint16_t opcode) {
    return tyd_runtime_call(runtime, tyd_runtime_find(runtime, "driver"), opcode, TYD_NO_BODY,
                            TYD_SEC(60), NULL);
}

void churn_calm(tyd_runtime *runtime) {
    CHECK(call_driver(runtime, OP_CALM) == TYD_OK);
    CHECK(tyd_runtime_drain_all(runtime, TYD_SEC(60)) == TYD_OK);
    CHECK(tyd_runtime_reload(runtime, &(tyd_reload_def){.module = draw_churn(true)}, 1, NULL,
                             NULL) == TYD_OK);
}

bool churn_is_settled(void) {
    return churn.asked == churn.answered && churn.sent == churn.handled + churn.noticed;
}

bool churn_has_all_gold(tyd_runtime *runtime) {
    return call_driver(runtime, OP_AUDIT) == TYD_OK;
}

uint64_t churn_end(void) {
    CHECK(churn.started == 0 && churn_is_settled());
    for (struct drawing *rest; churn.drawings; churn.drawings = rest) {
        rest = churn.drawings->next;
        free(churn.drawings);
    }
    return (uint64_t)churn.handled;
}
