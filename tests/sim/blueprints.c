/* Draws up the builds of the module "bank". */
#include "blueprints.h"

int64_t coins_1(const void *state) {
    return ((const purse_1 *)state)->coins;
}

static int64_t coins_2(const void *state) {
    return ((const purse_2 *)state)->cents / 100;
}

static int64_t number_in(const tyd_msg *msg) {
    return *(const int64_t *)msg->body.data;
}

#define BUILD(n)                                                                \
    static tyd_status tell_##n(tyd_ctx *ctx, void *state, const tyd_msg *msg) { \
        return say(ctx, INT64_C(1000) * (n) + coins_##n(state));                \
    }                                                                           \
    static tyd_status nap_##n(tyd_ctx *ctx, void *state, const tyd_msg *msg) {  \
        OK(tyd_sleep(ctx, TYD_MS(number_in(msg))));                             \
        OK(tyd_sleep(ctx, TYD_MS(1)));                                          \
        return tell_##n(ctx, state, msg);                                       \
    }                                                                           \
    static tyd_status work_##n(tyd_job *job, tyd_bytes input) {                 \
        tyd_sim_spend(stage.sim, TYD_MS(10));                                   \
        return tyd_job_reply(job, NUMBER(INT64_C(1000) * (n)));                 \
    }
BUILD(1)
BUILD(2)

/* After a sleep, spawns a purse of 7 coins on a core, and has it tell. */
static tyd_status fork_1(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_sleep(ctx, TYD_MS(5)));
    tyd_spawn_def def = {"purse", .state = TYD_BODY((purse_1){7}), .place = TYD_ON_CORE,
                         .core = (uint32_t)number_in(msg)};
    tyd_actor child;
    OK(tyd_spawn(ctx, &def, &child));
    return tyd_send(ctx, child, OP_TELL, TYD_NO_BODY);
}

static tyd_status offload(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    OK(tyd_sleep(ctx, TYD_MS(number_in(msg))));
    return tyd_work_ask(ctx, &(tyd_work_ask_def){"count", .reply_opcode = OP_RESULT});
}

static tyd_status result(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, number_in(msg));
}

static tyd_status peek(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, tyd_state_of(ctx, (tyd_actor){(uint64_t)number_in(msg)}) != NULL);
}

static tyd_status crash(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_fail(ctx, TYD_FAILED);
}

int migrations;

static tyd_status migrate(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    EXPECT(old->version, 1);
    EXPECT(old->state.size, sizeof(purse_1));
    EXPECT(((purse_2 *)state)->inscription[0], 0);
    migrations++;
    ((purse_2 *)state)->cents = 100 * coins_1(old->state.data);
    return coins_1(old->state.data) == 13 ? TYD_INVALID : TYD_OK;
}

blueprint *draw(int number) {
    static blueprint all[64];
    static size_t count;
    blueprint *self = &all[count++];
    bool is_first = number == 1;
    *self = (blueprint){
        {{OP_TELL, .fn = is_first ? tell_1 : tell_2},
         {OP_NAP, .awaits = true, .size = 8, .fn = is_first ? nap_1 : nap_2},
         {OP_FORK, .awaits = true, .fn = fork_1},
         {OP_WORK, .awaits = true, .fn = offload},
         {OP_RESULT, .fn = result},
         {OP_PEEK, .fn = peek},
         {OP_CRASH, .fn = crash},
         {OP_NEW, .fn = tell_2}},
        {"purse", is_first ? sizeof(purse_1) : sizeof(purse_2),
         .handlers = {self->handlers, OP_NEW - OP_TELL + !is_first}, .restarts = 1,
         .state_version = number, .on_migrate = migrate},
        {&self->purse},
        {is_first ? work_1 : work_2},
        {{"work", "count", &self->work, sizeof self->work}},
        TYD_MODULE_DEF(.name = "bank", .actors = {self->actors, 1}, .exports = {self->exports, 1})};
    static const tyd_opcode_range range = {3000, 3099};
    self->module.opcodes.items = &range;
    self->module.opcodes.count = 1;
    return self;
}

tyd_error reload_error;
tyd_reload_result outcome;

void open_bank(const blueprint *first) {
    build_stage((tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR});
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &first->module}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
    migrations = 0;
}

tyd_status reload(const blueprint *next) {
    return tyd_runtime_reload(stage.runtime, &(tyd_reload_def){"bank", .module = &next->module}, 1,
                              &outcome, &reload_error);
}

tyd_actor purse_on(uint32_t core, int32_t coins) {
    tyd_actor actor = {0};
    tyd_spawn_def def = {"purse", .state = TYD_BODY(coins), .place = TYD_ON_CORE, .core = core};
    AS(stage.director) OK(tyd_spawn(ctx, &def, &actor));
    return actor;
}

tyd_module_info bank(void) {
    tyd_module_info info;
    cr_assert(tyd_module_read(stage.runtime, 1, &info) == TYD_OK);
    return info;
}
