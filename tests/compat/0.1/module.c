/* A module of release 0.1, which passes most kinds of struct to the libraries, and gets most back.
 */
#include <inttypes.h>
#include <stdio.h>
#include <tickyard/game.h>

#include "module.pb-c.h"

enum { OP_TOUR = 7000, OP_STORED, OP_DOUBLE, OP_NOTE, OP_NOTED, OP_PAY, OP_DESCRIBE, EVENT_NOTE };
enum {
    BY_TIMER = 1,
    BY_CALENDAR = 2,
    BY_ASK = 4,
    BY_WORK = 8,
    BY_EVENT = 16,
    BY_STORE = 32,
    BY_ALL = 63
};

#define REQUIRE(condition) TYD_TRY((condition) ? TYD_OK : TYD_FIRST_GAME_STATUS + __LINE__)

static tyd_status twice(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    int64_t result = 2 * *(const int64_t *)msg->body.data;
    return tyd_reply(ctx, msg, TYD_BODY(result));
}

static tyd_status toil(tyd_job *job, tyd_bytes input) {
    return tyd_job_reply(job, input);
}

/* It sets off each kind of message to itself, which has its bit as a tag or as a timer's body. */
static tyd_status start_notary(tyd_ctx *ctx, void *state) {
    uint64_t by_timer = BY_TIMER, by_calendar = BY_CALENDAR;
    tyd_timer_def chain = {.opcode = OP_NOTE,
                           .body = TYD_BODY(by_timer),
                           .label = "chain",
                           .steps =
                               TYD_STEPS({.after = TYD_MS(1)}, {.every = TYD_MS(1), .count = 2})};
    TYD_TRY(tyd_timer_start(ctx, &chain, NULL));
    TYD_TRY(tyd_calendar_start(
        ctx, &(tyd_calendar_def){.at = 1, .opcode = OP_NOTE, .body = TYD_BODY(by_calendar)}, NULL));
    TYD_TRY(tyd_ask(
        ctx, &(tyd_ask_def){tyd_self(ctx), OP_DOUBLE, OP_NOTE, TYD_BODY(by_timer), .tag = BY_ASK}));
    TYD_TRY(
        tyd_work_ask(ctx, &(tyd_work_ask_def){"toil", .reply_opcode = OP_NOTE, .tag = BY_WORK}));
    TYD_TRY(tyd_store_ask(
        ctx, &(tyd_store_def){TYD_STORE_SCAN, .reply_opcode = OP_NOTE, .tag = BY_STORE}));
    TYD_TRY(tyd_subscribe(ctx, tyd_topic_of(EVENT_NOTE, BY_EVENT), OP_NOTE));
    return tyd_publish(ctx, tyd_topic_of(EVENT_NOTE, BY_EVENT), TYD_NO_BODY);
}

static tyd_status note(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    TYD_TRY(msg->status);
    *(uint64_t *)state |= msg->timer.bits ? *(const uint64_t *)msg->body.data : msg->tag;
    return TYD_OK;
}

static tyd_status noted(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_reply_status(ctx, msg, *(uint64_t *)state == BY_ALL ? TYD_OK : TYD_REFUSED);
}

static const tyd_actor_def notary = {
    .name = "notary",
    .state_size = sizeof(uint64_t),
    .on_start = start_notary,
    .handlers = TYD_HANDLERS({.opcode = OP_DOUBLE, .fn = twice, .size = 8},
                             {.opcode = OP_NOTE, .fn = note}, {.opcode = OP_NOTED, .fn = noted}),
};

static tyd_status tour_actors(tyd_ctx *ctx) {
    tyd_actor helper;
    tyd_bytes reply;
    int64_t number = 21;
    TYD_TRY(tyd_spawn(ctx, &(tyd_spawn_def){"notary", .place = TYD_BY_KEY, .key = 7}, &helper));
    TYD_TRY(tyd_call(ctx, helper, OP_DOUBLE, TYD_BODY(number), &reply));
    REQUIRE(*(const int64_t *)reply.data == 42);
    while (tyd_call(ctx, helper, OP_NOTED, TYD_NO_BODY, NULL) == TYD_REFUSED)
        TYD_TRY(tyd_sleep(ctx, TYD_MS(1)));
    return tyd_stop(ctx, helper);
}

static void soften(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage) {
    damage->amount -= buff->amount;
}

static tyd_status tour_units(tyd_ctx *ctx) {
    tyd_actor zone, hero;
    tyd_buff buff;
    TYD_TRY(tyd_zone_spawn(ctx, &(tyd_zone_def){.place = TYD_HERE}, &zone));
    TYD_TRY(tyd_unit_spawn(ctx, &(tyd_unit_def){.hp = 50, .zone = zone, .at = {3, 4}}, &hero));
    TYD_TRY(tyd_buff_apply(ctx, hero, &(tyd_buff_def){.name = "padding"}));
    TYD_TRY(tyd_unit_damage(ctx, hero, &(tyd_damage){.amount = 10}));
    TYD_TRY(tyd_drain(ctx, hero, 0));
    const tyd_unit *unit = tyd_unit_of(ctx, hero);
    TYD_TRY(tyd_unit_buff(ctx, unit, 0, &buff));
    REQUIRE(tyd_unit_hp(unit) == 43 && buff.amount == 3 && tyd_unit_position(ctx, unit).y == 4);
    TYD_TRY(tyd_stop(ctx, hero));
    return tyd_stop(ctx, zone);
}

static tyd_status tour(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_client_info client;
    TYD_TRY(tyd_client_describe(ctx, msg->client, &client));
    REQUIRE(client.client.bits == msg->client.bits && tyd_setting_integer(ctx, "answer") == 42);
    TYD_TRY(tour_actors(ctx));
    TYD_TRY(tour_units(ctx));
    TYD_TRY(tyd_metric_add(ctx, 0, 1));
    return tyd_reply(ctx, msg, TYD_NO_BODY);
}

static tyd_status pay(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Keep *)tyd_saved(ctx))->gold += *(const uint8_t *)msg->body.data;
    return TYD_OK;
}

static tyd_status describe(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_wall_time due;
    char text[100];
    TYD_TRY(tyd_durable_due(ctx, "payday", &due));
    snprintf(text, sizeof text, "gold %" PRId64 ", payday %" PRId64, ((Keep *)tyd_saved(ctx))->gold,
             due / TYD_SEC(1));
    return tyd_reply(ctx, msg, tyd_text(text));
}

/* With the message and the handler's name, this is the changelog's step for a persistent type. */
static tyd_status migrate_keep(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    if (old->cause != TYD_FROM_STRUCT || old->version != 2 || old->state.size != sizeof(int64_t))
        return TYD_UNSUPPORTED;
    ((Keep *)state)->gold = *(const int64_t *)old->state.data;
    return TYD_OK;
}

static const tyd_actor_def keep = {
    .name = "keep",
    .is_persistent = true,
    .saved = &keep__descriptor,
    .on_migrate = migrate_keep,
    .handlers = TYD_HANDLERS({.opcode = OP_PAY, .fn = pay, .size = 1, .name = "pay"},
                             {.opcode = OP_DESCRIBE, .fn = describe}),
};

/* Describes what store.sql holds. */
static tyd_status stored(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_entry motto, save;
    tyd_actor home, hero;
    tyd_bytes riches;
    TYD_TRY(tyd_store_get(ctx, tyd_text("motto"), &motto));
    TYD_TRY(tyd_store_get(ctx, tyd_text("hero"), &save));
    TYD_TRY(tyd_actor_for(ctx, "keep", tyd_text("ann"), &home));
    TYD_TRY(tyd_call(ctx, home, OP_DESCRIBE, TYD_NO_BODY, &riches));
    TYD_TRY(tyd_unit_spawn(ctx, &(tyd_unit_def){.saved = save.value}, &hero));
    TYD_TRY(tyd_drain(ctx, hero, 0));

    char text[300];
    const tyd_unit *unit = tyd_unit_of(ctx, hero);
    snprintf(text, sizeof text,
             "%.*s %" PRIu64 "; %.*s; hp %" PRId64 ", attack %" PRId64 ", rage %u",
             (int)motto.value.size, (const char *)motto.value.data, motto.version, (int)riches.size,
             (const char *)riches.data, tyd_unit_hp(unit), tyd_unit_stat(unit, "attack"),
             tyd_unit_stacks(unit, "rage"));
    TYD_TRY(tyd_stop(ctx, hero));
    return tyd_reply(ctx, msg, tyd_text(text));
}

static const tyd_actor_def guest = {
    .name = "guest",
    .route = TYD_PER_CLIENT,
    .handlers =
        TYD_HANDLERS({.opcode = OP_TOUR, .fn = tour, .from_client = true, .awaits = true},
                     {.opcode = OP_STORED, .fn = stored, .from_client = true, .awaits = true}),
};

static tyd_status load_buffs(tyd_ctx *ctx) {
    const char *rows =
        "name,duration_ms,effect,amount,modifiers\npadding,,soften,3,\nrage,600000,,,attack+50%\n";
    return tyd_tables_load(ctx, &(tyd_table_source){"buffs", .text = tyd_text(rows)}, 1);
}

TYD_MODULE(.name = "veteran", .opcodes = TYD_OPCODES({7000, 7099}),
           .actors = TYD_ACTORS(&guest, &notary, &keep),
           .exports = TYD_EXPORTS(TYD_WORK("toil", toil),
                                  TYD_EFFECT("soften", .on_damage = soften)),
           .settings = TYD_SETTINGS({.name = "answer", .kind = TYD_INTEGER, .fallback = "42"}),
           .metrics = TYD_METRICS({.name = "tours", .help = "Tours made"}),
           .on_prepare = load_buffs);
