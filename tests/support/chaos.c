/* The chaos module, and what its actors do in every run. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/imp.h"

const tyd_limits chaos_limits = {
    .mailbox = 6, .turn = 3, .crossing = 12, .posts = 16, .jobs = 3, .awaits = 16};

void chaos_fail(const struct chaos *chaos, const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: seed %" PRIu64 " broke: %s\n", file, line, chaos->seed, what);
    abort();
}

static tyd_time tick_of(tyd_time time) {
    return (time + TYD_MS(1) - 1) / TYD_MS(1);
}

void count_sent(imp *self, tyd_status status) {
    PROMISE(self->chaos, status == TYD_OK || status == TYD_FULL || status == TYD_NOT_FOUND);
    atomic_fetch_add(status == TYD_OK ? &self->chaos->accepted : &self->chaos->refused, 1);
}

tyd_bytes write_letter(tyd_ctx *ctx, imp *self, letter *mail, tyd_actor to) {
    *mail = (letter){to, self->peers[tyd_random(ctx, PEERS)], ++self->chaos->sequence, false, false,
                     {0}};
    size_t padding = tyd_random(ctx, PADDING_MAX);
    memset(mail->padding, (int)(mail->sequence & 0xff), padding);
    return tyd_bytes_of(mail, offsetof(letter, padding) + padding);
}

static void tell(tyd_ctx *ctx, imp *self, tyd_actor to) {
    for (uint64_t burst = 1 + tyd_random(ctx, tyd_random(ctx, 8) ? 2 : 20); burst > 0; burst--) {
        letter mail;
        tyd_bytes body = write_letter(ctx, self, &mail, to);
        mail.is_from_anchor = self->is_anchor;
        tyd_status status = tyd_send(ctx, to, OP_TELL, body);
        count_sent(self, status);
        if (status == TYD_OK && self->is_anchor) self->chaos->anchor_sent++;
    }
}

static void ask(tyd_ctx *ctx, imp *self, tyd_actor to) {
    uint64_t slot = tyd_random(ctx, ASKS);
    if (self->open_asks[slot]) return;
    letter mail;
    tyd_ask_def def = {.to = to, .opcode = OP_ASK, .reply_opcode = OP_OUTCOME};
    def.body = write_letter(ctx, self, &mail, to);
    def.timeout = TYD_MS(1 + tyd_random(ctx, 5));
    def.tag = mail.sequence * ASKS + slot;
    tyd_status status = tyd_ask(ctx, &def);
    count_sent(self, status);
    if (status != TYD_OK) return;
    self->open_asks[slot] = def.tag;
    self->chaos->anchor_asks_open += self->is_anchor;
}

static void end_timer(timer_record *record) {
    record->ended_id = record->id;
    record->id.bits = 0;
}

static void play_with_timer(tyd_ctx *ctx, imp *self) {
    uint64_t slot = tyd_random(ctx, TIMERS);
    timer_record *record = &self->timers[slot];
    tyd_duration after = 1 + (tyd_duration)tyd_random(ctx, TYD_MS(4));
    PROMISE(self->chaos, tyd_timer_cancel(ctx, record->ended_id) == TYD_NOT_FOUND); /* 6 */
    if (!record->id.bits) {
        tyd_timer_def def = {.after = after, .opcode = OP_TIMER, .body = TYD_BODY(slot)};
        def.count = 1 + (uint32_t)tyd_random(ctx, 3);
        def.every = def.count > 1 ? 1 + (tyd_duration)tyd_random(ctx, TYD_MS(3)) : 0;
        def.missed = tyd_random(ctx, 2) ? TYD_SKIP : TYD_CATCH_UP;
        *record = (timer_record){.due = tyd_now(ctx) + after,
                                 .every = def.every,
                                 .left = def.count,
                                 .order = ++self->chaos->sequence};
        PROMISE(self->chaos, tyd_timer_start(ctx, &def, &record->id) == TYD_OK);
    } else if (tyd_random(ctx, 2)) {
        PROMISE(self->chaos, tyd_timer_cancel(ctx, record->id) == TYD_OK);
        end_timer(record);
    } else {
        PROMISE(self->chaos, tyd_timer_rearm(ctx, record->id, after) == TYD_OK);
        record->due = tyd_now(ctx) + after;
        record->order = 0;
    }
}

static void spawn(tyd_ctx *ctx, imp *self, tyd_actor *peer) {
    tyd_spawn_def def = {
        .type = "imp", .state = {&self->chaos, sizeof(void *)}, .place = TYD_BY_KEY};
    char name[16];
    snprintf(name, sizeof name, "imp %d", (int)tyd_random(ctx, 20));
    def.name = tyd_random(ctx, 2) ? name : NULL;
    def.key = tyd_random(ctx, 0);
    tyd_status status = tyd_spawn(ctx, &def, peer);
    PROMISE(self->chaos, status == TYD_OK || status == TYD_EXISTS || status == TYD_FULL);
    if (status == TYD_EXISTS) *peer = tyd_find(ctx, name);
}

static tyd_actor any_anchor(tyd_ctx *ctx) {
    char name[16];
    snprintf(name, sizeof name, "anchor %d", (int)tyd_random(ctx, CHAOS_ANCHORS));
    return tyd_find(ctx, name);
}

void act(tyd_ctx *ctx, imp *self) {
    if (atomic_fetch_sub(&self->chaos->actions_left, 1) <= 0) return;
    tyd_actor *peer = &self->peers[tyd_random(ctx, PEERS)];
    uint64_t choice = tyd_random(ctx, 100);
    if (self->chaos->is_wild && tyd_random(ctx, 3) == 0) {
        act_wildly(ctx, self, *peer);
    } else if (choice < 30) {
        tell(ctx, self, *peer);
    } else if (choice < 35) {
        tell(ctx, self, any_anchor(ctx));
    } else if (choice < 50) {
        ask(ctx, self, *peer);
    } else if (choice < 80) {
        play_with_timer(ctx, self);
    } else if (choice < 92) {
        spawn(ctx, self, peer);
    } else {
        tyd_stop(ctx, self->is_anchor || choice < 96 ? *peer : tyd_self(ctx));
    }
}

void read_letter(tyd_ctx *ctx, imp *self, const tyd_msg *msg) {
    const letter *mail = msg->body.data;
    PROMISE(self->chaos, !self->is_waiting);
    PROMISE(self->chaos, mail->to.bits == (mail->is_event ? 0 : tyd_self(ctx).bits)); /* 6 */
    for (size_t i = 0; i < msg->body.size - offsetof(letter, padding); i++) {
        PROMISE(self->chaos, mail->padding[i] == (mail->sequence & 0xff));
    }
    size_t slot = (msg->sender.bits ^ msg->sender.bits >> 43) % SENDERS;
    if (self->heard[slot].sender.bits == msg->sender.bits) {
        PROMISE(self->chaos, mail->sequence > self->heard[slot].sequence); /* 1 */
    }
    self->heard[slot].sender = msg->sender;
    self->heard[slot].sequence = mail->sequence;
    if (mail->gossip.bits) self->peers[tyd_random(ctx, PEERS)] = mail->gossip;
    self->chaos->handled++;
    self->chaos->anchor_handled += mail->is_from_anchor;
}

static tyd_status on_tell(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    read_letter(ctx, self, msg);
    act(ctx, self);
    if (tyd_random(ctx, 10) > 0) return TYD_OK;
    self->chaos->errors++; /* 8: nothing else may be the worse for it */
    return TYD_REFUSED;
}

static tyd_status on_ask(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    read_letter(ctx, self, msg);
    PROMISE(self->chaos, tyd_request_answer(ctx, self->kept, TYD_REFUSED, TYD_NO_BODY) == TYD_OK);
    self->kept.bits = 0;
    return tyd_random(ctx, 3) ? tyd_reply(ctx, msg, msg->body)
                              : tyd_request_keep(ctx, msg, &self->kept);
}

static tyd_status on_outcome(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    const letter *mail = msg->body.data;
    PROMISE(self->chaos, self->open_asks[msg->tag % ASKS] == msg->tag); /* 3 */
    PROMISE(self->chaos, msg->status != TYD_OK || mail->sequence == msg->tag / ASKS);
    self->open_asks[msg->tag % ASKS] = 0;
    self->chaos->outcomes++;
    self->chaos->anchor_asks_open -= self->is_anchor;
    act(ctx, self);
    return TYD_OK;
}

static tyd_status on_timer(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    timer_record *record = &self->timers[*(const uint64_t *)msg->body.data];
    record->due += msg->missed * record->every;
    PROMISE(self->chaos, record->id.bits == msg->timer.bits && tyd_now(ctx) >= record->due); /* 4 */
    for (const timer_record *other = self->timers; other < self->timers + TIMERS; other++) {
        bool is_rival = other->id.bits && other->order && !msg->missed &&
                        tick_of(other->due) == tick_of(record->due);
        PROMISE(self->chaos, !is_rival || other->order >= record->order); /* 5 */
    }
    record->order = 0;
    record->due += record->every;
    record->left -= 1 + msg->missed;
    if (record->left == 0) end_timer(record);
    self->chaos->timers_fired++;
    act(ctx, self);
    return TYD_OK;
}

static tyd_status on_beat(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    for (int i = 0; i < 4; i++) act(ctx, self);
    if (self->chaos->actions_left > 0) return TYD_OK;
    self->chaos->anchors_done++;
    return tyd_timer_cancel(ctx, msg->timer);
}

/* The body is a poster's number, and how many it has posted. */
static tyd_status on_post(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    const uint32_t *post = msg->body.data;
    PROMISE(self->chaos, post[1] == self->posts_seen[post[0]]++); /* 1 and 2 */
    self->chaos->posts++;
    return TYD_OK;
}

static tyd_status echo(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply(ctx, msg, msg->body);
}

static tyd_status on_start(tyd_ctx *ctx, void *state) {
    imp *self = state;
    if (!self->is_anchor) {
        act(ctx, self);
        self->has_started = true;
        return TYD_OK;
    }
    PROMISE(self->chaos, tyd_subscribe(ctx, ANCHORS_TOPIC, OP_TELL) == TYD_OK);
    self->chaos->anchors_subscribed++;
    return tyd_timer_start(ctx, &(tyd_timer_def){.every = TYD_MS(1), .opcode = OP_BEAT}, NULL);
}

static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    imp *self = state;
    if (self->is_anchor) self->chaos->anchor_noticed += notice->count;
}

static tyd_status start_module(tyd_ctx *ctx, void *state) {
    imp anchor = {.chaos = (struct chaos *)(intptr_t)tyd_setting_integer(ctx, "totals"),
                  .is_anchor = true};
    for (uint32_t i = tyd_core_index(ctx); i < CHAOS_ANCHORS; i += tyd_core_count(ctx)) {
        char name[24];
        snprintf(name, sizeof name, "anchor %u", i);
        tyd_status status = tyd_spawn(
            ctx, &(tyd_spawn_def){.type = "imp", .name = name, .state = TYD_BODY(anchor)}, NULL);
        if (status != TYD_OK) return status;
    }
    return TYD_OK;
}

static const tyd_actor_def imp_type = {
    .name = "imp",
    .state_size = sizeof(imp),
    .on_start = on_start,
    .on_stop = stop_slowly,
    .on_undelivered = on_undelivered,
    .stop_awaits = true,
    .restarts = 2,
    .restart_delay = TYD_MS(1),
    .handlers = TYD_HANDLERS(
        {.opcode = OP_TELL, .fn = on_tell}, {.opcode = OP_ASK, .fn = on_ask},
        {.opcode = OP_OUTCOME, .fn = on_outcome}, {.opcode = OP_TIMER, .fn = on_timer},
        {.opcode = OP_BEAT, .fn = on_beat}, {.opcode = CHAOS_POST, .fn = on_post},
        {.opcode = OP_WAIT, .fn = on_wait, .awaits = true}, {.opcode = OP_ENDED, .fn = on_ended}),
};

#define ECHO_TYPE(type_name, type_route, op)                                             \
    &(const tyd_actor_def) {                                                             \
        .name = (type_name), .route = (type_route),                                      \
        .handlers = TYD_HANDLERS(                                                        \
            {.opcode = (op), .fn = echo, .from_client = true, .max_size = TYD_ANY_SIZE}) \
    }

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "chaos", .opcodes = TYD_OPCODES({5000, 5099}), .on_start = start_module,
                   .exports = TYD_EXPORTS(TYD_WORK("mirror", mirror)),
                   .settings = TYD_SETTINGS({.name = "totals", .kind = TYD_INTEGER}),
                   .actors = TYD_ACTORS(&imp_type, ECHO_TYPE("own", TYD_PER_CLIENT, CHAOS_OWN_ECHO),
                                        ECHO_TYPE("shared", TYD_SERVICE, CHAOS_SERVICE_ECHO)));

void chaos_load(tyd_runtime *runtime, struct chaos *chaos) {
    char address[32];
    snprintf(address, sizeof address, "%" PRIdPTR, (intptr_t)chaos);
    tyd_load_def def = {.module = &module,
                        .settings = TYD_ITEMS(tyd_setting, {"totals", address, NULL})};
    PROMISE(chaos, tyd_runtime_load(runtime, &def, NULL) == TYD_OK);
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    imp *self = memcpy(state, old->state.data, sizeof *self);
    PROMISE(self->chaos,
            !self->is_waiting && old->state.size == sizeof *self + 64 * (size_t)old->version);
    self->chaos->migrations++;
    return TYD_OK;
}

void chaos_reload(tyd_runtime *runtime, struct chaos *chaos) {
    if (chaos->reloads == CHAOS_RELOADS_MAX) return;
    __typeof__(&chaos->builds[0]) next = &chaos->builds[chaos->reloads++];
    next->imp = imp_type;
    next->imp.state_version = chaos->reloads;
    next->imp.state_size += 64 * (size_t)chaos->reloads;
    next->imp.on_migrate = migrate;
    next->module = module;
    next->module.actors.items = memcpy(next->types, module.actors.items, sizeof next->types);
    next->types[0] = &next->imp;
    tyd_reload_def def = {"chaos", .module = &next->module};
    tyd_reload_result result;
    PROMISE(chaos, tyd_runtime_reload(runtime, &def, 1, &result, NULL) == TYD_OK);
    PROMISE(chaos, result.actors_failed == 0 && result.cores_behind == 0);
}

uint64_t chaos_metric(tyd_runtime *runtime, const char *name) {
    int64_t value;
    if (tyd_metric_read(runtime, TYD_ALL_CORES, name, &value) != TYD_OK) abort();
    return (uint64_t)value;
}

static uint64_t undelivered(tyd_runtime *runtime) {
    uint64_t total = 0;
    for (size_t i = 0; tyd_metric_at(i); i++) {
        const char *name = tyd_metric_at(i)->name;
        if (strncmp(name, "undelivered_", strlen("undelivered_")) == 0)
            total += chaos_metric(runtime, name);
    }
    return total;
}

bool chaos_is_over(tyd_runtime *runtime, const struct chaos *chaos) {
    return chaos->anchors_done == CHAOS_ANCHORS && chaos->anchor_asks_open == 0 &&
           chaos_metric(runtime, "timers") == 0 && chaos_metric(runtime, "awaits") == 0;
}

void chaos_check(tyd_runtime *runtime, const struct chaos *chaos) {
    PROMISE(chaos, chaos->handled > 0 && chaos->timers_fired > 0 && chaos->outcomes > 0);
    /* 2. A wild run can't count all that it sends: a wait may end before it has, and an event goes
     * to any number. */
    uint64_t sent = chaos->accepted + chaos->refused, ended = chaos->handled + undelivered(runtime);
    PROMISE(chaos, chaos->is_wild ? sent <= ended : sent == ended);
    uint64_t errors = chaos_metric(runtime, "handler_errors");
    PROMISE(chaos, chaos->has_store ? chaos->errors <= errors : chaos->errors == errors);    /* 8 */
    PROMISE(chaos, chaos->waits_begun == chaos->waits_ended);                                /* 3 */
    PROMISE(chaos, chaos->anchor_sent == chaos->anchor_handled + chaos->anchor_noticed);     /* 2 */
    PROMISE(chaos, chaos_metric(runtime, "mailbox_peak") <= (uint64_t)chaos_limits.mailbox); /* 7 */
    const char *gauges[] = {
        "actors", "timers", "requests",      "mailbox_depth", "mailbox_parked",   "clients",
        "jobs",   "awaits", "awaits_queued", "subscriptions", "actors_restarting"};
    for (size_t i = 0; i < sizeof gauges / sizeof *gauges; i++)
        PROMISE(chaos, chaos_metric(runtime, gauges[i]) == 0);
}
