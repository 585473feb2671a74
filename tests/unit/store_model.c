/* Drives the SQLite back end and an array with the same seeded operations, and compares each read.
 */
#include <criterion/criterion.h>
#include <sqlite3.h>

#include "base/random.h"
#include "common/check.h"
#include "store_folder.h"

/* The keys are all those of up to 4 of these bytes. */
static const char letters[] = {0, 'a', 'b', (char)0xff};
enum { KEY_SIZE_MAX = 4, KEYS = 1 + 4 + 16 + 64 + 256, SPACES = 3, VALUE_MAX = 5000 };

typedef struct {
    uint64_t last_version;
    struct model_entry {
        uint64_t version; /* 0 if there is none. The value's bytes follow from it */
        size_t size;
    } entries[SPACES][KEYS];
} model;

static struct {
    char bytes[KEY_SIZE_MAX];
    size_t size;
} keys[KEYS];

static random_source dice;
static model now, committed;
static bool is_flaky;

static size_t roll(size_t bound) {
    return random_below(&dice, bound);
}

static tyd_bytes key_at(size_t index) {
    return tyd_bytes_of(keys[index].size > 0 ? keys[index].bytes : NULL, keys[index].size);
}

/* In the store's order. Returns the index after the last that starts with this one. */
static size_t list_keys(size_t index) {
    size_t next = index + 1;
    for (size_t i = 0; i < sizeof letters && keys[index].size < KEY_SIZE_MAX; i++) {
        keys[next] = keys[index];
        keys[next].bytes[keys[next].size++] = letters[i];
        next = list_keys(next);
    }
    return next;
}

static tyd_bytes value_of(struct model_entry entry) {
    static char bytes[VALUE_MAX];
    for (size_t i = 0; i < entry.size; i++) bytes[i] = (char)(entry.version * 31 + i);
    return tyd_bytes_of(entry.size > 0 ? bytes : NULL, entry.size);
}

/* With no room for a value, a statement fails and leaves its transaction half done. */
static int break_statement(unsigned event, void *database, void *statement, void *detail) {
    bool breaks = event == SQLITE_TRACE_STMT && is_flaky && roll(30) == 0;
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, breaks ? 1 : INT32_MAX);
    return 0;
}

static int refuse_commit(void *unused) {
    return is_flaky;
}

static int hook_database(sqlite3 *database, char **error, const sqlite3_api_routines *api) {
    sqlite3_commit_hook(database, refuse_commit, NULL);
    return sqlite3_trace_v2(database, SQLITE_TRACE_STMT | SQLITE_TRACE_PROFILE, break_statement,
                            database);
}

typedef struct {
    size_t count, limit;
    size_t indexes[KEYS];
    const struct model_entry *entries;
    size_t seen;
} expectation;

static bool compare_entry(void *context, const tyd_entry *entry, bool is_intact) {
    expectation *wanted = context;
    CHECK(is_intact && wanted->seen < wanted->count);
    size_t index = wanted->indexes[wanted->seen++];
    CHECK(keys_compare(entry->key, key_at(index)) == 0);
    CHECK(entry->version == wanted->entries[index].version);
    CHECK(keys_compare(entry->value, value_of(wanted->entries[index])) == 0);
    return wanted->seen < wanted->limit;
}

static bool scan(struct backend *store, const model *state, key_range range, size_t limit) {
    expectation wanted = {.limit = limit, .entries = state->entries[range.space]};
    for (size_t i = 0; i < KEYS && wanted.count < limit; i++) {
        if (wanted.entries[i].version && key_starts_with(key_at(i), range.prefix) &&
            (range.after.size == 0 || keys_compare(key_at(i), range.after) > 0))
            wanted.indexes[wanted.count++] = i;
    }
    if (!store->ops->scan(store, range, compare_entry, &wanted)) return false;
    CHECK(wanted.seen == wanted.count);
    return true;
}

static bool get(struct backend *store, key_space space, size_t index) {
    expectation wanted = {
        now.entries[space][index].version != 0, 1, {index}, .entries = now.entries[space]};
    if (!store->ops->get(store, space, key_at(index), compare_entry, &wanted)) return false;
    CHECK(wanted.seen == wanted.count);
    return true;
}

static bool act(struct backend *store, bool writes) {
    key_space space = (key_space)roll(SPACES);
    size_t index = 1 + roll(roll(2) ? KEYS - 1 : 6), choice = roll(writes ? 20 : 5);
    if (choice < 4) return get(store, space, index);
    if (choice == 4) {
        key_range range = {space, key_at(index), key_at(roll(2) ? 0 : roll(KEYS))};
        range.prefix.size = roll(range.prefix.size + 1);
        return scan(store, &now, range, 1 + roll(40));
    }
    struct model_entry *entry = &now.entries[space][index];
    if (choice < 9) {
        entry->version = 0;
        return store->ops->erase(store, space, key_at(index));
    }
    *entry = (struct model_entry){++now.last_version, roll(roll(8) ? 40 : VALUE_MAX)};
    return store->ops->put(store, space,
                           &(tyd_entry){key_at(index), value_of(*entry), entry->version});
}

static void transact(struct backend *store) {
    bool writes = roll(8) > 0, is_done = store->ops->begin(store, writes);
    cr_assert(is_done, "%s", store->fault.message);
    is_flaky = roll(8) == 0;
    for (size_t left = roll(roll(4) ? 20 : 400); left > 0 && is_done; left--)
        is_done = act(store, writes);
    store->last_version = now.last_version;
    bool is_given_up = roll(10) == 0;
    is_done = is_done && !is_given_up && store->ops->commit(store);
    cr_assert(is_done || is_given_up || is_flaky, "%s", store->fault.message);
    is_flaky = false;
    if (is_done && writes) committed = now;
    if (!is_done) {
        store->ops->roll_back(store);
        memcpy(now.entries, committed.entries, sizeof now.entries);
    }
}

static void compare_all(struct backend *store) {
    cr_assert_eq(store->last_version, committed.last_version);
    cr_assert(store->ops->begin(store, false));
    for (key_space space = 0; space < (key_space)SPACES; space++)
        cr_assert(scan(store, &committed, (key_range){.space = space}, KEYS), "%s",
                  store->fault.message);
    cr_assert(store->ops->commit(store));
}

static struct backend *open_and_compare(journal_limits limits) {
    tyd_error error;
    struct backend *store = sqlite_open_limited(folder, limits, &error);
    cr_assert(store, "%s", error.message);
    compare_all(store);
    return store;
}

static void compare_reader(void) {
    tyd_error error;
    struct backend *reader = sqlite_open_to_read(folder, &error);
    cr_assert(reader, "%s", error.message);
    compare_all(reader);
    reader->ops->close(reader);
}

static void follow_model(uint64_t seed, journal_limits limits) {
    dice.state = seed;
    cr_assert_eq(list_keys(0), KEYS);
    cr_assert_eq(sqlite3_auto_extension((void (*)(void))hook_database), SQLITE_OK);
    struct backend *store = open_and_compare(limits);
    for (int round = 0; round < 1500; round++) {
        transact(store);
        if (roll(5) == 0) compare_reader();
        if (roll(40) > 0) continue;
        if (roll(3) > 0) {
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
