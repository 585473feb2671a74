/* Reloads that retire or narrow handlers, while things are waiting for them. */
#include "runtime/runtime.h"
/* After that, as it has a type named `entry`. */
#include "changes.h"

enum { OP_NAP = 7000, OP_ARM, OP_STAY, OP_GO, OP_FIRST_OF_MANY, EVENT = 7900 };

static tyd_status nap(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_sleep(ctx, TYD_MS(value_in(msg)));
}

static tyd_status tell(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_reply(ctx, msg, NUMBER(msg->opcode));
    return say(ctx, msg->opcode);
}

static tyd_actor keeper;

static tyd_status arm(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    START(.after = TYD_MS(10), .opcode = OP_STAY);
    START(.after = TYD_MS(10), .opcode = OP_GO, .body = NUMBER(1));
    START(.steps = TYD_STEPS({.after = TYD_MS(5), .opcode = OP_STAY},
                             {.after = TYD_MS(5), .opcode = OP_GO}));
    OK(tyd_subscribe(ctx, tyd_topic_of(EVENT, 0), OP_GO));
    return tyd_ask(ctx, &(tyd_ask_def){keeper, OP_KEEP, .reply_opcode = OP_GO});
}

static void tell_of_loss(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    EXPECT(notice->to.bits, tyd_self(ctx).bits);
    EXPECT(notice->opcode, OP_GO);
    say(ctx, 1000 * (int64_t)notice->count + notice->reason);
}

#define SCRIBE(...)                                                                              \
    GUILD(.actors = TYD_ACTORS(&(const tyd_actor_def){                                           \
              "scribe", .route = TYD_BOUND, .mailbox = 8, .on_undelivered = tell_of_loss,        \
              .handlers = TYD_HANDLERS({OP_NAP, .fn = nap, .awaits = true}, {OP_ARM, .fn = arm}, \
                                       {OP_STAY, .fn = tell}, __VA_ARGS__)}))

#define WIDE .fn = tell, .max_size = 8
static const tyd_module_def whole = SCRIBE({OP_GO, WIDE, .from_client = true});
static const tyd_module_def lacking = SCRIBE();
static const tyd_module_def narrow =
    SCRIBE({OP_GO, .fn = tell, .size = TYD_EMPTY, .from_client = true});
static const tyd_module_def closed = SCRIBE({OP_GO, WIDE});

static tyd_actor scribe;

static void open_guild(void) {
    OPEN_STAGE(.cores = 2);
    CHANGE(&whole);
    scribe = spawn_on(1, "scribe");
    keeper = PUPPET(0);
}

TestSuite(reload_handlers, .init = open_guild, .fini = close_stage, .timeout = 60);

Test(reload_handlers, mail_for_a_retired_one_goes_back_and_the_rest_keeps_its_order) {
    post(scribe, OP_NAP, 10);
    advance_ms(1);
    AS(stage.director) {
        OK(tyd_send(ctx, scribe, OP_GO, TYD_NO_BODY));
        OK(tyd_send(ctx, scribe, OP_STAY, TYD_NO_BODY));
        OK(tyd_ask(ctx, &(tyd_ask_def){scribe, OP_GO, .reply_opcode = OP_NOTE}));
    }
    for (int i = 0; i < 6; i++) post(scribe, i == 4 ? OP_STAY : OP_GO, 0); /* most are parked */
    advance_ms(1);
    CHANGE(&lacking);
    EXPECT(answer_of(scribe, OP_GO, 0), -TYD_UNKNOWN_OPCODE);
    advance_ms(10);
    int said = 0;
    for (const entry *each = stage.journal; each < stage.journal + stage.entries; each++) {
        said += each->opcode == SAID;
        if (each->opcode == SAID) EXPECT(each->value, OP_STAY);
        if (each->opcode == NOTICE) EXPECT(each->notice.reason, TYD_UNKNOWN_OPCODE);
        if (each->opcode == OP_NOTE) EXPECT(each->msg.status, TYD_UNKNOWN_OPCODE);
    }
    EXPECT(said, 2);
    EXPECT(stage.entries, 4);
    EXPECT(metric("undelivered_unknown_opcode"), 8);
}

Test(reload_handlers, its_timers_requests_and_subscriptions_end_with_a_notice) {
    post(scribe, OP_ARM, 0);
    advance_ms(1);
    stage.entries = 0;
    CHANGE(&lacking);
    advance_ms(6000);
    EXPECT_JOURNAL({1, SAID, 4000 + TYD_UNKNOWN_OPCODE}, {10, SAID, OP_STAY});
    EXPECT(metric("subscriptions") + metric("timers"), 0);
}

Test(reload_handlers, a_narrower_one_keeps_what_it_still_takes) {
    post(scribe, OP_ARM, 0);
    post(scribe, OP_NAP, 2);
    advance_ms(1);
    stage.entries = 0;
    AS(stage.director) OK(tyd_send(ctx, scribe, OP_GO, TYD_NO_BODY));
    post(scribe, OP_GO, 1);
    advance_ms(0);
    CHANGE(&narrow);
    advance_ms(20);
    EXPECT_JOURNAL({2, SAID, OP_GO}, {2, SAID, 1000 + TYD_BAD_SIZE}, {5, SAID, OP_STAY},
                   {10, SAID, OP_STAY}, {10, SAID, OP_GO});
    EXPECT(metric("undelivered_bad_size"), 2);
}

Test(reload_handlers, a_frame_that_waits_does_not_reach_one_that_is_closed_to_clients) {
    tyd_client id;
    tyd_sim_client *client = join_stage(&id);
    AS(stage.director) OK(tyd_client_bind(ctx, id, "scribe", scribe));
    post(scribe, OP_NAP, 10);
    advance_ms(1);
    send_frame(client, OP_GO, 9, TYD_NO_BODY);
    advance_ms(1);
    CHANGE(&closed);
    advance_ms(10);
    EXPECT(next_frame(client).status, TYD_UNKNOWN_OPCODE);
    EXPECT(answer_of(scribe, OP_GO, 0), OP_GO);
}

enum { MANY = 100 };

/* Each has other opcodes than the one before. */
static const tyd_module_def *draw_many(int number) {
    static struct {
        tyd_handler_def handlers[MANY + 1];
        tyd_actor_def scribe;
        const tyd_actor_def *actors[1];
        tyd_module_def module;
    } all[8];
    __typeof__(&*all) self = &all[number % 8];
    for (int i = 0; i < MANY; i++)
        self->handlers[i] = (tyd_handler_def){OP_FIRST_OF_MANY + number % 8 * MANY + i, .fn = tell};
    self->handlers[MANY] = (tyd_handler_def){OP_NAP, .fn = nap, .awaits = true};
    self->scribe =
        (tyd_actor_def){"scribe", .route = TYD_BOUND, .handlers = TYD_LIST(self->handlers)};
    self->actors[0] = &self->scribe;
    self->module = whole;
    self->module.actors.items = self->actors;
    return &self->module;
}

static size_t entries_in_use(void) {
    return stage.runtime->shared.shards[0]->catalog->handler_count;
}

Test(reload_handlers, retired_entries_are_used_again_but_not_while_an_actor_may_refer_to_them) {
    size_t at_first = entries_in_use();
    for (int i = 0; i < 1000; i++) {
        CHANGE(draw_many(i));
        int opcode = OP_FIRST_OF_MANY + i % 8 * MANY + i % MANY;
        EXPECT(answer_of(scribe, opcode, 0), opcode);
    }
    cr_assert(entries_in_use() <= at_first + 2 * MANY);

    post(scribe, OP_NAP, 10);
    post(scribe, OP_FIRST_OF_MANY + 7 * MANY, 0);
    advance_ms(1);
    stage.entries = 0;
    for (int i = 0; i < 7; i++) CHANGE(draw_many(i));
    advance_ms(10);
    EXPECT(stage.entries, 0);
    EXPECT(metric("undelivered_unknown_opcode"), 1);
}
