/* One actor calls a persistent one, which reads its five fields and changes nothing. */
#include "hero.pb-c.h"
#include "modules/director.h"

enum { OP_BEGIN = OP_FIRST_OWN, OP_APPRAISE };
enum { GOLD = 100000, LEVEL = 30, EXPERIENCE = 2500000, HEALTH = 900, INITIAL = 'A' };
enum { WORTH = GOLD + LEVEL + EXPERIENCE + HEALTH + INITIAL };

static tyd_status equip(tyd_ctx *ctx, void *state) {
    Hero *self = tyd_saved(ctx);
    self->gold = GOLD;
    self->level = LEVEL;
    self->experience = EXPERIENCE;
    self->health = HEALTH;
    return tyd_set_text(ctx, &self->name, tyd_text("Adventurer"));
}

static tyd_status appraise(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const Hero *self = tyd_saved(ctx);
    uint64_t sum = integer_of(msg) + self->gold + self->level + self->experience + self->health +
                   (uint8_t)self->name[0];
    return tyd_reply(ctx, msg, TYD_BODY(sum));
}

static tyd_status call_often(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    tyd_actor hero;
    REQUIRE_OK(tyd_actor_for(ctx, "hero", tyd_text("1"), &hero));
    uint64_t sum = 0;
    for (uint64_t left = integer_of(msg); left > 0; left--) {
        tyd_bytes reply;
        REQUIRE_OK(tyd_call(ctx, hero, OP_APPRAISE, TYD_BODY(sum), &reply));
        sum = *(const uint64_t *)reply.data;
        tyd_release(ctx, reply);
    }
    return send_integer(ctx, msg->sender, OP_REPORT, sum);
}

round_plan workload_prepare(tyd_ctx *ctx) {
    *(tyd_actor *)tyd_module_state(ctx) = spawn_on(ctx, 0, "caller", TYD_NO_BODY);
    uint64_t laps = size_setting(ctx, "laps");
    return (round_plan){.messages = laps, .reports = 1, .checksum = laps * WORTH};
}

void workload_launch(tyd_ctx *ctx) {
    send_integer(ctx, *(tyd_actor *)tyd_module_state(ctx), OP_BEGIN, size_setting(ctx, "laps"));
}

static const tyd_actor_def hero_actor = {
    .name = "hero",
    .is_persistent = true,
    .saved = &hero__descriptor,
    .on_start = equip,
    .handlers = TYD_HANDLERS(INTEGER_HANDLER(OP_APPRAISE, appraise)),
};

static const tyd_actor_def caller_actor = {
    .name = "caller",
    .handlers = TYD_HANDLERS({.opcode = OP_BEGIN, .fn = call_often, .awaits = true}),
};

BENCH_MODULE(.name = "read", .actors = TYD_ACTORS(&director_actor, &hero_actor, &caller_actor),
             .state_size = sizeof(tyd_actor),
             .settings = TYD_SETTINGS(SIZE_SETTING("laps"), DIRECTOR_SETTINGS));
