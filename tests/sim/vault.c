/* The type "vault", and the module "fame" that extends it. */
#include "vault.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "purse.pb-c.h"

struct vault_plan plan;
Vault *own;
int64_t *own_unsaved;
const tyd_msg *own_message;
tyd_notice own_notice;

#define FOLDER_PATTERN "/tmp/tickyard-sim-XXXXXX"
static char folder[sizeof FOLDER_PATTERN];
static tyd_wall_time next_wall_time;

static int64_t value_of(const tyd_msg *msg) {
    return msg->body.size > 0 ? *(const int64_t *)msg->body.data : 0;
}

static tyd_status add(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    int64_t *total = msg->opcode == OP_ADD_FAME ? &((Purse *)tyd_saved(ctx))->gold : &SAVED->gold;
    *total += value_of(msg);
    return tyd_reply(ctx, msg, NUMBER(*total));
}

static tyd_status add_slowly(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Vault *self = tyd_saved(ctx);
    self->gold++;
    tyd_status status = tyd_sleep(ctx, TYD_MS(value_of(msg)));
    self->gold++;
    return status;
}

static tyd_status ring(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Vault *self = tyd_saved(ctx);
    tyd_status status = msg->opcode == OP_RING_SLOWLY ? tyd_sleep(ctx, TYD_SEC(1)) : TYD_OK;
    if (status != TYD_OK) return status;
    self->gold++;
    say(ctx, value_of(msg));
    stage.journal[stage.entries - 1].msg.missed = msg->missed;
    return msg->opcode == OP_RUIN ? tyd_fail(ctx, TYD_REFUSED) : TYD_OK;
}

static tyd_status follow_script(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    own = tyd_saved(ctx);
    own_unsaved = state;
    own_message = msg;
    TYD_TRY((*(script *const *)msg->body.data)(ctx));
    tyd_reply(ctx, msg, TYD_NO_BODY); /* unless the script has answered or kept it */
    return TYD_OK;
}

static tyd_status say_status(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, msg->status);
}

static tyd_status on_start(tyd_ctx *ctx, void *state) {
    own = tyd_saved(ctx);
    own_unsaved = state;
    return plan.on_start ? plan.on_start(ctx) : TYD_OK;
}

static void on_stop(tyd_ctx *ctx, void *state) {
    own = tyd_saved(ctx);
    own_unsaved = state;
    if (plan.on_stop) plan.on_stop(ctx);
}

static void on_undelivered(tyd_ctx *ctx, void *state, const tyd_notice *notice) {
    own_notice = *notice;
    if (plan.on_undelivered) plan.on_undelivered(ctx);
}

static const tyd_actor_def usual_vault = {
    .name = "vault",
    .route = TYD_BOUND,
    .is_persistent = true,
    .state_size = sizeof(int64_t),
    .saved = &vault__descriptor,
    .lazy = TYD_LAZY("warmth"),
    .on_start = on_start,
    .on_stop = on_stop,
    .on_undelivered = on_undelivered,
    .stop_awaits = true,
    .handlers = TYD_HANDLERS(
        {.opcode = OP_ADD, .fn = add}, {.opcode = OP_ADD_SLOWLY, .fn = add_slowly, .awaits = true},
        {.opcode = OP_RING, .fn = ring, .name = "ring"},
        {.opcode = OP_RING_SLOWLY, .fn = ring, .name = "ring slowly", .awaits = true},
        {.opcode = OP_RUIN, .fn = ring, .name = "ruin"},
        {.opcode = OP_DO, .fn = follow_script, .name = "do", .awaits = true},
        {.opcode = OP_SAVED, .fn = say_status},
        {.opcode = OP_VISIT, .fn = add, .from_client = true, .size = sizeof(int64_t)}),
};

typedef struct {
    tyd_actor vault;
    script *function;
} commission;

static tyd_status pass_on(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const commission *asked = msg->body.data;
    return tyd_ask(ctx, &(tyd_ask_def){asked->vault, OP_DO, OP_SAVED, SCRIPT_BODY(asked->function),
                                       .timeout = TYD_FOREVER});
}

static const tyd_actor_def clerk = {
    .name = "clerk",
    .route = TYD_SERVICE,
    .handlers =
        TYD_HANDLERS({.opcode = OP_DO, .fn = pass_on}, {.opcode = OP_SAVED, .fn = say_status}),
};

/* The second of each is for a reload. */
static tyd_actor_def planned_vaults[2];
#define VAULTS(which)                                                      \
    TYD_MODULE_DEF(.name = "vaults", .opcodes = TYD_OPCODES({5000, 5999}), \
                   .actors = TYD_ACTORS(&planned_vaults[which], &clerk))
static const tyd_module_def vaults[] = {VAULTS(0), VAULTS(1)};

static const tyd_module_def *build_as_planned(size_t which) {
    tyd_actor_def *def = &planned_vaults[which];
    *def = usual_vault;
    def->idle_stop = plan.def.idle_stop;
    def->saved_version = plan.def.saved_version;
    def->state_version = plan.def.state_version;
    def->on_migrate = plan.def.on_migrate;
    def->start_awaits = plan.def.start_awaits;
    if (plan.def.saved) def->saved = plan.def.saved;
    if (plan.def.handlers.count) def->handlers = plan.def.handlers;
    return &vaults[which];
}

static const tyd_actor_def fame_part = {
    .extends = "vault",
    .saved = &purse__descriptor,
    .handlers = TYD_HANDLERS({.opcode = OP_ADD_FAME, .fn = add, .name = "add fame"}),
};

static const tyd_module_def fame =
    TYD_MODULE_DEF(.name = "fame", .opcodes = TYD_OPCODES({6000, 6999}),
                   .actors = TYD_ACTORS(&fame_part));

static const tyd_actor_def idle_fame_part = {.extends = "vault", .saved = &purse__descriptor};

static const tyd_module_def idle_fame =
    TYD_MODULE_DEF(.name = "fame", .opcodes = TYD_OPCODES({6000, 6999}),
                   .actors = TYD_ACTORS(&idle_fame_part));

void open_vaults(void) {
    if (!folder[0]) cr_assert(mkdtemp(memcpy(folder, FOLDER_PATTERN, sizeof folder)));
    plan.sim.data = folder;
    build_stage(plan.sim);
    if (next_wall_time) tyd_sim_set_wall_time(stage.sim, next_wall_time);
    OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = build_as_planned(0)}, NULL));
    tyd_load_def extension = {.module = plan.lacks_add_fame ? &idle_fame : &fame};
    if (!plan.lacks_fame) OK(tyd_runtime_load(stage.runtime, &extension, NULL));
    static const tyd_module_def gate = TYD_MODULE_DEF(.name = "gate", .login_gate = true);
    if (plan.has_login_gate)
        OK(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &gate}, NULL));
    OK(tyd_runtime_start(stage.runtime, NULL));
    stage.director = tyd_runtime_find(stage.runtime, "director");
}

void close_vaults(void) {
    close_stage();
    static const char *const files[] = {"store.db", "store.lock", ""};
    for (size_t i = 0; folder[0] && i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        remove(path);
    }
    folder[0] = '\0';
    next_wall_time = 0;
    plan = (struct vault_plan){0};
}

void restart_after(tyd_duration downtime) {
    AS(stage.director) next_wall_time = tyd_wall_now(ctx) + downtime;
    close_stage();
    open_vaults();
}

void crash_for(tyd_duration downtime) {
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_DOWN, 0);
    restart_after(downtime);
}

void reload_fame(void) {
    OK(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){"fame", .module = &fame}, 1, NULL,
                          NULL));
}

tyd_actor vault_of(const char *key) {
    tyd_actor actor = {0};
    AS(stage.director) OK(tyd_actor_for(ctx, "vault", tyd_text(key), &actor));
    return actor;
}

void ask_vault(const char *key, uint16_t opcode, int64_t value) {
    AS(stage.director) {
        tyd_ask_def ask = {.opcode = opcode, .body = NUMBER(value), .reply_opcode = OP_NOTE};
        OK(tyd_actor_for(ctx, "vault", tyd_text(key), &ask.to));
        OK(tyd_ask(ctx, &ask));
    }
}

int64_t call_vault(const char *key, uint16_t opcode, int64_t value) {
    size_t before = stage.entries;
    ask_vault(key, opcode, value);
    EXPECT(stage.entries, before + 1);
    const entry *reply = &stage.journal[--stage.entries];
    OK(reply->msg.status);
    return reply->value;
}

void run_in_vault(const char *key, script *function) {
    OK(tyd_post(stage.runtime, vault_of(key), OP_DO, TYD_BODY(function)));
    advance_ms(0);
}

bool is_vault(const tyd_ctx *ctx, const char *key) {
    tyd_bytes own_key = tyd_actor_key(ctx);
    return own_key.size == strlen(key) && memcmp(own_key.data, key, own_key.size) == 0;
}

bool open_vaults_if_due(void) {
    if (plan.sim.cores) open_vaults();
    return plan.sim.cores > 0;
}

void use_more_cores(void) {
    struct vault_plan kept = plan;
    close_vaults();
    plan = kept;
    plan.sim.cores = kept.sim.cores == 1 ? 4 : 0;
}

void ask_vault_to(const char *key, script *function) {
    commission asked = {vault_of(key), function};
    OK(tyd_post(stage.runtime, tyd_runtime_find(stage.runtime, "clerk"), OP_DO, TYD_BODY(asked)));
    advance_ms(0);
}

static tyd_status run_script_within(tyd_ctx *ctx, void *function) {
    return (*(script **)function)(ctx);
}

tyd_status transact_script(tyd_ctx *ctx, script *function, tyd_bytes id) {
    return tyd_transact(ctx, &(tyd_transaction_def){run_script_within, &function, id});
}

tyd_status ask_from_vault(tyd_ctx *ctx, const char *key, uint16_t opcode, tyd_bytes body) {
    return tyd_ask_to(ctx, "vault", tyd_text(key),
                      &(tyd_ask_def){.opcode = opcode, .reply_opcode = OP_SAVED, .body = body});
}

tyd_status try_to_reload_vaults(tyd_error *error) {
    tyd_reload_def def = {"vaults", .module = build_as_planned(1)};
    return tyd_runtime_reload(stage.runtime, &def, 1, NULL, error);
}

void reload_vaults(void) {
    tyd_error error;
    cr_assert_eq(try_to_reload_vaults(&error), TYD_OK, "%s", error.message);
}

void load_three_vaults(void) {
    EXPECT(GOLD("ann") + GOLD("bob") + GOLD("cal"), 0);
}

tyd_status earn(tyd_ctx *ctx) {
    SAVED->gold++;
    return TYD_OK;
}

tyd_status stop_vault(tyd_ctx *ctx) {
    return tyd_stop(ctx, tyd_self(ctx));
}

void expect_said(const int64_t *values, size_t count, const char *file, int line) {
    size_t found = 0;
    for (const entry *each = stage.journal; each < stage.journal + stage.entries; each++) {
        if (each->opcode != SAID) continue;
        expect_equal(each->value, found < count ? values[found] : -1, "what is said", file, line);
        found++;
    }
    expect_equal((int64_t)found, (int64_t)count, "the count of what is said", file, line);
    stage.entries = 0;
}
