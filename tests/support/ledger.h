/* A module that trades between keys of the store and saves persistent actors, and checks promise 9
 * as it goes. For simulations only. A broken promise aborts. */
#pragma once

#include <tickyard/sim.h>

#include "support/chaos.h"

/* A client's frame, with no body and no reply, for one piece of business. */
enum { LEDGER_WORK = 5100 };
enum { LEDGER_ACCOUNTS = 6, LEDGER_PURSES = 4 };

/* What the store must have. It outlasts each runtime. */
struct ledger {
    const struct chaos *chaos; /* for the report */
    unsigned random;
    bool is_flaky;                     /* statements and commits fail within SQLite */
    int64_t payments[LEDGER_ACCOUNTS]; /* acknowledged, or shown by a read */
    int64_t gold_saved[LEDGER_PURSES];
    int64_t gold[LEDGER_PURSES]; /* saved or not; -1 after a crash */
    uint64_t audits, trades, saves, conflicts, failures, broken_statements;
};

void ledger_load(tyd_runtime *runtime, struct ledger *totals);
void ledger_reload(tyd_runtime *runtime);

/* Gives the store a new fault, or none, and a new latency. */
void ledger_upset_store(tyd_sim *sim);
void ledger_mend_store(tyd_sim *sim);

/* Destroys the simulation so that nothing more reaches the store. */
void ledger_crash(tyd_sim *sim);

/* Reads every account, and loads every purse. */
void ledger_audit(tyd_sim *sim);
