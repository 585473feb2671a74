/* Actors that each write a key of their own, again and again, and wait for each write. */
#include "common/stopwatch.h"
#include "modules/module.h"
#include "store/plan.h"

enum { OP_WRITE = OP_FIRST_OWN, OP_WRITTEN };

typedef struct {
    tyd_actor foreman;
    uint64_t number;
    tyd_time until;
} shift;

typedef struct {
    uint64_t finished;
    uint64_t writes;
    stopwatch watch;
} foreman;

static tyd_status write_until(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const shift *own = state;
    ledger value = {0};
    do {
        value.writes++;
        REQUIRE_OK(tyd_store_put(ctx, TYD_BODY(own->number), TYD_BODY(value)));
    } while (tyd_now(ctx) < own->until);
    return send_integer(ctx, own->foreman, OP_WRITTEN, value.writes);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    foreman *self = state;
    REQUIRE_OK(tyd_store_delete(ctx, tyd_text("this opens the store")));
    shift each = {tyd_self(ctx), .until = tyd_now(ctx) + TYD_MS(tyd_setting_integer(ctx, "ms"))};
    stopwatch_start(&self->watch);
    for (; each.number < size_setting(ctx, "writers"); each.number++)
        send_integer(ctx, spawn_on(ctx, 0, "writer", TYD_BODY(each)), OP_WRITE, 0);
    return TYD_OK;
}

/* The store numbers its writes, and each value counts its own. Both must agree with the writers. */
static void check_store(tyd_ctx *ctx, const foreman *self) {
    uint64_t counted = 0, last_version = 0;
    for (uint64_t number = 0; number < self->finished; number++) {
        tyd_entry found;
        ledger value;
        REQUIRE_OK(tyd_store_get(ctx, TYD_BODY(number), &found));
        REQUIRE(found.value.size == sizeof value);
        memcpy(&value, found.value.data, sizeof value);
        counted += value.writes;
        if (found.version > last_version) last_version = found.version;
    }
    REQUIRE(counted == self->writes && last_version == self->writes + 1);
}

static tyd_status on_written(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    foreman *self = state;
    self->writes += integer_of(msg);
    if (++self->finished < size_setting(ctx, "writers")) return TYD_OK;
    stopwatch_stop(&self->watch, self->writes);
    check_store(ctx, self);
    return finish(stopwatch_mean(&self->watch));
}

static const tyd_actor_def writer_actor = {
    .name = "writer",
    .state_size = sizeof(shift),
    .handlers = TYD_HANDLERS({.opcode = OP_WRITE, .fn = write_until, .awaits = true}),
};

static const tyd_actor_def foreman_actor = {
    .name = "foreman",
    .route = TYD_SERVICE,
    .state_size = sizeof(foreman),
    .mailbox = ROOM_FOR_ALL,
    .on_start = start,
    .start_awaits = true,
    .handlers = TYD_HANDLERS({.opcode = OP_WRITTEN, .fn = on_written, .awaits = true}),
};

BENCH_MODULE(.name = "store", .actors = TYD_ACTORS(&foreman_actor, &writer_actor),
             .settings = TYD_SETTINGS(SIZE_SETTING("writers"), SIZE_SETTING("ms")));
