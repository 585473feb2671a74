/* Tellers, purses, and faults in the middle of a transaction. */
#include "support/ledger.h"

#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "purse.pb-c.h"

enum { OP_AUDIT = LEDGER_WORK + 1, OP_EARN };

static struct ledger *ledger;

#define HOLDS(condition) PROMISE(ledger->chaos, condition)

static unsigned roll(unsigned sides) {
    return (unsigned)rand_r(&ledger->random) % sides;
}

static void raise_to(int64_t *floor, int64_t value) {
    if (value > *floor) *floor = value;
}

/* The key is one byte. */
typedef struct {
    int64_t balance;
    int64_t payments;
    int64_t receipts;
} account;

typedef struct {
    account accounts[LEDGER_ACCOUNTS];
    uint64_t versions[LEDGER_ACCOUNTS];
} books;

static bool succeeds(tyd_status status) {
    ledger->conflicts += status == TYD_CONFLICT;
    ledger->failures += status == TYD_STORE_FAILED;
    return status == TYD_OK;
}

static bool read_books(tyd_ctx *ctx, books *read) {
    int64_t least[LEDGER_ACCOUNTS];
    memcpy(least, ledger->payments, sizeof least);
    tyd_bytes result;
    if (!succeeds(tyd_store_call(ctx, &(tyd_store_def){.op = TYD_STORE_SCAN}, &result)))
        return false;
    *read = (books){0};
    for (tyd_entry each; tyd_store_next(&result, &each);) {
        uint8_t key = *(const uint8_t *)each.key.data;
        HOLDS(key < LEDGER_ACCOUNTS && each.value.size == sizeof(account));
        memcpy(&read->accounts[key], each.value.data, sizeof(account));
        read->versions[key] = each.version;
    }
    int64_t money = 0, unreceived = 0;
    for (size_t i = 0; i < LEDGER_ACCOUNTS; i++) {
        const account *each = &read->accounts[i];
        HOLDS(each->payments >= least[i]); /* nothing is lost */
        raise_to(&ledger->payments[i], each->payments);
        money += each->balance;
        unreceived += each->payments - each->receipts;
    }
    HOLDS(money == 0 && unreceived == 0); /* nothing is torn */
    return true;
}

static tyd_change change_of(const books *read, const uint8_t *key) {
    return (tyd_change){{key, 1},
                        TYD_BODY(read->accounts[*key]),
                        .if_version = read->versions[*key] ? read->versions[*key] : TYD_ABSENT};
}

static void trade(tyd_ctx *ctx) {
    books read;
    if (!read_books(ctx, &read)) return;
    uint8_t from = (uint8_t)roll(LEDGER_ACCOUNTS);
    uint8_t to = (uint8_t)((from + 1 + roll(LEDGER_ACCOUNTS - 1)) % LEDGER_ACCOUNTS);
    account *payer = &read.accounts[from], *payee = &read.accounts[to];
    int64_t amount = 1 + roll(1000);
    payer->balance -= amount;
    payer->payments++;
    payee->balance += amount;
    payee->receipts++;
    const tyd_change changes[] = {change_of(&read, &from), change_of(&read, &to)};
    tyd_store_def batch = {TYD_STORE_WRITE, .changes = TYD_LIST(changes),
                           .timeout = roll(8) ? 0 : TYD_MS(1)};
    if (!succeeds(tyd_store_call(ctx, &batch, NULL))) return;
    raise_to(&ledger->payments[from], payer->payments);
    ledger->trades++;
}

static bool pay_in(tyd_ctx *ctx, uint8_t key) {
    tyd_actor purse;
    tyd_bytes gold;
    if (!succeeds(tyd_actor_for(ctx, "purse", TYD_BODY(key), &purse)) ||
        !succeeds(tyd_call(ctx, purse, OP_EARN, TYD_NO_BODY, &gold)))
        return false;
    raise_to(&ledger->gold_saved[key], *(const int64_t *)gold.data);
    ledger->saves++;
    return true;
}

static tyd_status work(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if (roll(3)) {
        trade(ctx);
    } else {
        pay_in(ctx, (uint8_t)roll(LEDGER_PURSES));
    }
    return TYD_OK;
}

static tyd_status audit(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    HOLDS(read_books(ctx, &(books){0}));
    for (int key = 0; key < LEDGER_PURSES; key++) HOLDS(pay_in(ctx, (uint8_t)key));
    ledger->audits++;
    return TYD_OK;
}

static uint8_t own_key(tyd_ctx *ctx) {
    return *(const uint8_t *)tyd_actor_key(ctx).data;
}

/* Short of a crash, it has all that the last purse of its key had, whatever the store has done. */
static tyd_status open_purse(tyd_ctx *ctx, void *state) {
    int64_t gold = ((Purse *)tyd_saved(ctx))->gold, *last = &ledger->gold[own_key(ctx)];
    HOLDS(gold >= ledger->gold_saved[own_key(ctx)] && (*last < 0 || gold == *last));
    *last = gold;
    return TYD_OK;
}

static void close_purse(tyd_ctx *ctx, void *state) {
    ledger->gold[own_key(ctx)] = ((Purse *)tyd_saved(ctx))->gold;
}

static tyd_status earn(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    int64_t *gold = &((Purse *)tyd_saved(ctx))->gold;
    ++*gold;
    HOLDS(tyd_reply(ctx, msg, TYD_BODY(*gold)) == TYD_OK);
    return roll(3) ? TYD_OK : tyd_stop(ctx, tyd_self(ctx));
}

static const tyd_actor_def teller = {
    .name = "teller",
    .route = TYD_PER_CLIENT,
    .handlers =
        TYD_HANDLERS({.opcode = LEDGER_WORK, .fn = work, .from_client = true, .awaits = true}),
};

static const tyd_actor_def auditor = {
    .name = "auditor",
    .route = TYD_SERVICE,
    .handlers = TYD_HANDLERS({.opcode = OP_AUDIT, .fn = audit, .awaits = true}),
};

static const tyd_actor_def purse = {
    .name = "purse",
    .is_persistent = true,
    .saved = &purse__descriptor,
    .on_start = open_purse,
    .on_stop = close_purse,
    .handlers = TYD_HANDLERS({.opcode = OP_EARN, .fn = earn}),
};

static const tyd_module_def module =
    TYD_MODULE_DEF(.name = "ledger", .opcodes = TYD_OPCODES({5100, 5199}),
                   .actors = TYD_ACTORS(&teller, &auditor, &purse));

/* With no room for a value a statement fails, and leaves its transaction open and half done. */
static int break_statement(unsigned event, void *database, void *statement, void *detail) {
    bool breaks = event == SQLITE_TRACE_STMT && ledger->is_flaky && roll(12) == 0;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, breaks ? 1 : INT_MAX);
    ledger->broken_statements += breaks;
    return 0;
}

static int refuse_commit(void *unused) {
    return ledger->is_flaky && roll(12) == 0;
}

static int hook_database(sqlite3 *database, char **error, const sqlite3_api_routines *api) {
    sqlite3_commit_hook(database, refuse_commit, NULL);
    return sqlite3_trace_v2(database, SQLITE_TRACE_STMT | SQLITE_TRACE_PROFILE, break_statement,
                            database);
}

void ledger_load(tyd_runtime *runtime, struct ledger *totals) {
    ledger = totals;
    HOLDS(sqlite3_auto_extension((void (*)(void))hook_database) == SQLITE_OK);
    HOLDS(tyd_runtime_load(runtime, &(tyd_load_def){.module = &module}, NULL) == TYD_OK);
}

void ledger_reload(tyd_runtime *runtime) {
    tyd_reload_def def = {"ledger", .module = &module};
    HOLDS(tyd_runtime_reload(runtime, &def, 1, NULL, NULL) == TYD_OK);
}

void ledger_upset_store(tyd_sim *sim) {
    static const tyd_sim_store_fault faults[8] = {TYD_SIM_STORE_FULL, TYD_SIM_STORE_DOWN};
    ledger->is_flaky = roll(2);
    tyd_sim_store_fault fault = faults[roll(8)];
    tyd_sim_set_store(sim, fault, roll(2) ? 0 : TYD_US(roll(3000)));
}

void ledger_mend_store(tyd_sim *sim) {
    ledger->is_flaky = false;
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, 0);
}

void ledger_crash(tyd_sim *sim) {
    ledger->is_flaky = false;
    tyd_sim_set_store(sim, TYD_SIM_STORE_DOWN, 0);
    tyd_sim_destroy(sim);
    for (size_t i = 0; i < LEDGER_PURSES; i++) ledger->gold[i] = -1;
}

void ledger_audit(tyd_sim *sim) {
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    uint64_t before = ledger->audits;
    HOLDS(tyd_post(runtime, tyd_runtime_find(runtime, "auditor"), OP_AUDIT, TYD_NO_BODY) == TYD_OK);
    tyd_sim_advance(sim, TYD_SEC(1));
    HOLDS(ledger->audits == before + 1);
}
