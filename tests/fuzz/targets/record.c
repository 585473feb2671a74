/* A persistent actor's record: its durable timers, and each module's part of its state. */
#include <tickyard/tickyard.h>

#include "persist/snapshot.h"
#include "purse.pb-c.h"
#include "store/batch.h"
#include "yard.h"

enum { OP_DUE = 1000, INPUT_MAX = 1024 };

typedef struct {
    tyd_bytes stored; /* what the next actor finds in the store */
    bool has_started;
    bool starts_timers;
    tyd_bytes written; /* its record, once it has started */
    char room[3 * INPUT_MAX];
} loading;

static loading *present;

tyd_status __real_job_await_to_end(tyd_ctx *ctx, tyd_job *job, tyd_bytes *result);
tyd_status __wrap_job_await_to_end(tyd_ctx *ctx, tyd_job *job, tyd_bytes *result);

/* The load finds the input. */
tyd_status __wrap_job_await_to_end(tyd_ctx *ctx, tyd_job *job, tyd_bytes *result) {
    static char room[4 * INPUT_MAX];
    tyd_status status = __real_job_await_to_end(ctx, job, result);
    if (!present || !result) return status;
    tyd_writer found = tyd_writer_of(room, sizeof room);
    result_add(&found, &(tyd_entry){.value = present->stored});
    *result = tyd_written(&found);
    return TYD_OK;
}

static void start_timers(tyd_ctx *ctx) {
    const tyd_durable_def defs[] = {
        {.name = "once", .after = TYD_SEC(1), .opcode = OP_DUE, .body = LITERAL("body")},
        {.name = "often", .every = TYD_SEC(2), .opcode = OP_DUE},
        {.name = "dawn",
         .repeat = TYD_WEEKLY,
         .day = 2,
         .second = 3,
         .time_zone = "UTC",
         .opcode = OP_DUE},
    };
    for (size_t i = 0; i < COUNT_OF(defs); i++) CHECK(tyd_durable_start(ctx, &defs[i]) == TYD_OK);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    if (!present) return TYD_OK;
    if (present->starts_timers) {
        start_timers(ctx);
        ((Purse *)tyd_saved(ctx))->gold = 7;
    }
    snapshot now;
    CHECK(snapshot_take(ctx->shard, record_of(ctx), &now) == TYD_OK);
    tyd_writer writer = tyd_writer_of(present->room, sizeof present->room);
    tyd_write_bytes(&writer, bytes_in(now.level == UNCHANGED ? record_of(ctx)->image : now.image));
    free(now.image.data);
    CHECK(writer.size <= sizeof present->room);
    present->written = tyd_written(&writer);
    present->has_started = true;
    return TYD_OK;
}

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    ((Purse *)state)->gold = 1;
    return TYD_OK;
}

static tyd_status count(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Purse *)tyd_saved(ctx))->gold ^= 1;
    return TYD_OK;
}

static const tyd_actor_def purse = {
    .name = "purse",
    .is_persistent = true,
    .saved = &purse__descriptor,
    .saved_version = 2,
    .on_migrate = migrate,
    .on_start = start,
    .handlers = TYD_HANDLERS({.opcode = OP_DUE, .fn = count, .max_size = 8, .name = "count"}),
};

static const tyd_module_def bank =
    TYD_MODULE_DEF(.name = "bank", .opcodes = TYD_OPCODES({OP_DUE, OP_DUE}),
                   .actors = TYD_ACTORS(&purse));

static void summon(tyd_ctx *ctx, void *key) {
    CHECK(tyd_actor_for(ctx, "purse", tyd_bytes_of(key, 1), &(tyd_actor){0}) == TYD_OK);
}

static void load(tyd_sim *sim, char key, loading *self) {
    self->has_started = false;
    present = self;
    yard_run(sim, summon, &key);
    present = NULL;
}

static void run(tyd_bytes input) {
    static loading first, second;
    tyd_sim *sim = yard_start(yard_create(0, 1, &bank, NULL));
    first.stored = input;
    load(sim, 'a', &first);
    if (first.has_started) {
        second.stored = first.written;
        load(sim, 'b', &second);
        CHECK(second.has_started && bytes_equal(second.written, first.written));
        tyd_sim_advance(sim, TYD_SEC(6));
    }
    CHECK(tyd_runtime_stop(tyd_sim_runtime(sim), NULL) == TYD_OK);
    tyd_sim_destroy(sim);
}

/* Each simulation would read every zone's file, once an input names one. */
static void set_up(void) {
    setenv("TZDIR", "/dev/null", true);
}

static void sow(void) {
    static loading self = {.starts_timers = true};
    tyd_sim *sim = yard_start(yard_create(0, 1, &bank, NULL));
    load(sim, 'a', &self);
    add_seed(self.written);
    add_seed(LITERAL("\1\0\0\0\4bank\0\0\0\1\0\0\0\1x\0\4gone\0\0\0\0\0\0\0\2xy"));
    add_seed(LITERAL("\1\0\1\0\1t\x80\0\0\0\0\0\0\0"));
    tyd_sim_destroy(sim);
}

const fuzz_target record_target = {"record", INPUT_MAX, set_up, sow, run};
