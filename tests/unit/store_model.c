/* Holds the SQLite back end to the model, through failures and crashes. */
#include "support/store_model.h"

#include <criterion/criterion.h>
#include <sqlite3.h>

#include "store_folder.h"

/* With no room for a value, a statement fails and leaves its transaction half done. */
static int break_statement(unsigned event, void *database, void *statement, void *detail) {
    bool breaks = event == SQLITE_TRACE_STMT && model_is_flaky && model_roll(30) == 0;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, breaks ? 1 : INT32_MAX);
    return 0;
}

static int refuse_commit(void *unused) {
    return model_is_flaky;
}

static int hook_database(sqlite3 *database, char **error, const sqlite3_api_routines *api) {
    sqlite3_commit_hook(database, refuse_commit, NULL);
    return sqlite3_trace_v2(database, SQLITE_TRACE_STMT | SQLITE_TRACE_PROFILE, break_statement,
                            database);
}

static struct backend *open_and_compare(journal_limits limits) {
    tyd_error error;
    struct backend *store = sqlite_open_limited(folder, limits, &error);
    cr_assert(store, "%s", error.message);
    model_compare_all(store);
    return store;
}

static void compare_reader(void) {
    tyd_error error;
    struct backend *reader = sqlite_open_to_read(folder, &error);
    cr_assert(reader, "%s", error.message);
    model_compare_all(reader);
    reader->ops->close(reader);
}

static void follow_model(uint64_t seed, journal_limits limits) {
    model_begin(seed);
    cr_assert_eq(sqlite3_auto_extension((void (*)(void))hook_database), SQLITE_OK);
    struct backend *store = open_and_compare(limits);
    for (int round = 0; round < 1500; round++) {
        model_transact(store);
        if (model_roll(5) == 0) compare_reader();
        if (model_roll(40) > 0) continue;
        if (model_roll(3) > 0) {
            crash(store);
        } else {
            store->ops->close(store);
            cr_assert_eq(folder_query("SELECT count(*) FROM journal"), 0);
        }
        compare_reader();
        store = open_and_compare(limits);
    }
    store->ops->close(store);
    sqlite3_reset_auto_extension();
}

TestSuite(store_model, .init = folder_make, .fini = folder_remove);

Test(store_model, holds_with_the_usual_limits) {
    follow_model(1, (journal_limits){0});
}

Test(store_model, holds_while_the_journal_is_folded_again_and_again) {
    follow_model(2, (journal_limits){.direct_changes = 1, .journal_bytes = 4000});
}

Test(store_model, holds_while_memory_is_at_its_limit) {
    follow_model(3, (journal_limits){.direct_changes = 8, .memory_bytes = 5000});
}
