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
    OP_DO,          /* its body is a script */
    OP_SAVED,       /* says the status */
    OP_ADD_FAME = 6000,
};

/* Each field is for the next `open_vaults`, and `close_vaults` resets it. */
extern struct vault_plan {
    tyd_sim_def sim;
    tyd_actor_def def;   /* the fields about saving. By default it saves its gold */
    bool lacks_fame;     /* the module that extends it */
    bool lacks_add_fame; /* only that module's handler */
    script *on_start, *on_stop;
} plan;

/* The saved message of the one that has last begun a script or a hook, and its unsaved number. */
extern Vault *own;
extern int64_t *own_unsaved;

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
