/* Persistent actors for the tests, in a store that lasts from one simulation to the next. */
#pragma once

#include "stage.h"
#include "vault.pb-c.h"

/* Each body is one int64_t. */
enum {
    OP_ADD = 5000,  /* adds it to the gold, and replies with that */
    OP_ADD_SLOWLY,  /* adds 1, sleeps for as many milliseconds, and adds 1 again */
    OP_RING,        /* adds 1, and says the value */
    OP_RING_SLOWLY, /* sleeps for a second first */
    OP_RUIN,        /* adds 1, says the value, and fails */
    OP_DO,          /* its body is a script, whose success is an empty reply */
    OP_SAVED,       /* says the status */
    OP_VISIT,       /* as OP_ADD, from a bound client */
    OP_ADD_FAME = 6000,
};

/* Each field is for the next `open_vaults`, and `close_vaults` resets it. */
extern struct vault_plan {
    tyd_sim_def sim;
    tyd_actor_def def;   /* the fields about saving. By default it saves its gold */
    bool lacks_fame;     /* the module that extends it */
    bool lacks_add_fame; /* only that module's handler */
    bool has_login_gate;
    script *on_start, *on_stop;
    script *on_undelivered; /* the notice is in `own_notice` */
} plan;

/* The saved message of the one that has last begun a script or a hook, and its unsaved number. */
extern Vault *own;
extern int64_t *own_unsaved;
extern const tyd_msg *own_message; /* of the script */
extern tyd_notice own_notice;

/* These are of the running vault, even after a wait. */
#define SAVED ((Vault *)tyd_saved(ctx))
bool is_vault(const tyd_ctx *ctx, const char *key);

/* Opens the vaults and runs the block on one core, and then on four, where "ann", "bob" and "cal"
 * each have their own. It keeps the plan. */
#define ON_ONE_CORE_AND_MANY for (plan.sim.cores = 1; open_vaults_if_due(); use_more_cores())
bool open_vaults_if_due(void);
void use_more_cores(void);

void open_vaults(void);
void close_vaults(void);

/* Each ends the simulation, and opens another `downtime` later by the wall clock. */
void restart_after(tyd_duration downtime);
void crash_for(tyd_duration downtime);

/* To the build that has its handler. */
void reload_fame(void);

tyd_actor vault_of(const char *key);

/* Asks from the director. The reply goes in the journal as OP_NOTE. */
void ask_vault(const char *key, uint16_t opcode, int64_t value);

/* The same, for a reply that is there at once and has no error. It leaves no entry. */
int64_t call_vault(const char *key, uint16_t opcode, int64_t value);
#define GOLD(key) call_vault(key, OP_ADD, 0)

void run_in_vault(const char *key, script *function);

/* Has an ordinary actor ask for that. It says the answer's status. */
void ask_vault_to(const char *key, script *function);

/* From a handler. */
#define CALL(key, opcode, body) tyd_call_to(ctx, "vault", tyd_text(key), opcode, body, NULL)
#define SEND(key, opcode, body) tyd_send_to(ctx, "vault", tyd_text(key), opcode, body)
#define CALL_TO_DO(key, function) CALL(key, OP_DO, SCRIPT_BODY(function))
#define SEND_TO_DO(key, function) SEND(key, OP_DO, SCRIPT_BODY(function))
#define TRANSACT(function) transact_script(ctx, function, TYD_NO_BODY)
tyd_status transact_script(tyd_ctx *ctx, script *function, tyd_bytes id);

/* Its outcome goes to OP_SAVED. */
tyd_status ask_from_vault(tyd_ctx *ctx, const char *key, uint16_t opcode, tyd_bytes body);

/* To a build that follows the plan as it is now. */
void reload_vaults(void);
tyd_status try_to_reload_vaults(tyd_error *error);

/* From now on the disk takes so long, or has that fault. */
#define SLOW_DISK(ms) tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(ms))
#define FAULTY_DISK(fault) tyd_sim_set_store(stage.sim, TYD_SIM_STORE_##fault, 0)

/* Loads "ann", "bob" and "cal", so that no load takes a test's time. */
void load_three_vaults(void);

/* Scripts. The first adds 1 to the gold. */
script earn, stop_vault;

/* What scripts have said since the last such check is just this. It empties the journal. */
#define EXPECT_SAID(...)                                                                   \
    expect_said((const int64_t[]){0, __VA_ARGS__} + 1,                                     \
                sizeof((const int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t) - 1, __FILE__, \
                __LINE__)
#define EXPECT_NOTHING_SAID() expect_said(NULL, 0, __FILE__, __LINE__)
void expect_said(const int64_t *values, size_t count, const char *file, int line);

/* Of "ann", "bob" and "cal". */
#define EXPECT_GOLD(ann, bob, cal) \
    (EXPECT(GOLD("ann"), ann), EXPECT(GOLD("bob"), bob), EXPECT(GOLD("cal"), cal))
