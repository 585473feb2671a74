/* The SQLite back end on a real file: flipped bits, its bounds, and opening it only to read. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/check.h"
#include "store/sqlite_pending.h"
#include "store_folder.h"

enum { PAGE = 4096 };

TestSuite(store_file, .init = folder_make, .fini = folder_remove);

static struct backend *open_store(journal_limits limits) {
    tyd_error error;
    struct backend *store = sqlite_open_limited(folder, limits, &error);
    cr_assert(store, "%s", error.message);
    return store;
}

static struct backend *open_reader(void) {
    tyd_error error;
    struct backend *reader = sqlite_open_to_read(folder, &error);
    cr_assert(reader, "%s", error.message);
    return reader;
}

/* It lasts until the next call. */
static tyd_entry entry_at(int index) {
    static char key[16], value[16];
    snprintf(key, sizeof key, "key%05d", index);
    snprintf(value, sizeof value, "is%05d", index);
    return (tyd_entry){tyd_text(key), tyd_text(value), 1000 + (uint64_t)index};
}

static void put_entries(struct backend *store, int first, int end) {
    CHECK(store->ops->begin(store, true));
    for (int i = first; i < end; i++) {
        tyd_entry entry = entry_at(i);
        CHECK(store->ops->put(store, SPACE_WAKES, &entry));
    }
    store->last_version = 1000 + (uint64_t)end;
    CHECK(store->ops->commit(store));
}

static void make_store(int count) {
    struct backend *store = open_store((journal_limits){0});
    put_entries(store, 0, count);
    store->ops->close(store);
}

typedef struct {
    int next;
    bool is_wrong, is_flagged;
} reading;

static bool read_entry(void *context, const tyd_entry *entry, bool is_intact) {
    reading *self = context;
    tyd_entry wanted = entry_at(self->next++);
    self->is_flagged |= !is_intact;
    self->is_wrong |= is_intact && (keys_compare(entry->key, wanted.key) != 0 ||
                                    keys_compare(entry->value, wanted.value) != 0 ||
                                    entry->version != wanted.version);
    return true;
}

/* Each read gives what was put, or says that it can't. Returns how many said so. */
static int count_complaints(struct backend *store, int count, size_t bit) {
    int complaints = 0;
    cr_assert_eq(store->last_version, 1000 + (uint64_t)count, "bit %zu", bit);
    for (int i = -1; i < count; i++) {
        reading found = {.next = MAX(i, 0)};
        char key[16];
        snprintf(key, sizeof key, "key%05d", i);
        CHECK(store->ops->begin(store, false));
        bool is_done =
            i < 0 ? store->ops->scan(store, (key_range){SPACE_WAKES, .prefix = tyd_text("key")},
                                     read_entry, &found)
                  : store->ops->get(store, SPACE_WAKES, tyd_text(key), read_entry, &found);
        store->ops->roll_back(store);
        bool is_whole = found.next == (i < 0 ? count : i + 1);
        complaints += !is_done || found.is_flagged;
        if (found.is_wrong || (is_done && !found.is_flagged && !is_whole))
            cr_assert_fail("bit %zu has spoilt read %d without a word", bit, i);
    }
    return complaints;
}

static void restore_flipped(saved_folder *saved, size_t bit) {
    char *byte = &saved_file_named(saved, "store.db")->bytes[bit / 8];
    *byte ^= (char)(1 << bit % 8);
    folder_restore(saved);
    *byte ^= (char)(1 << bit % 8);
}

static size_t place_of(const struct saved_file *file, size_t from, const char *text) {
    const char *found = memmem(file->bytes + from, file->size - from, text, strlen(text));
    return found ? (size_t)(found - file->bytes) : 0;
}

static bool is_unused(const struct saved_file *file, size_t at) {
    static const char zeros[16];
    return at >= 8 && at + 8 <= file->size && memcmp(file->bytes + at - 8, zeros, 16) == 0;
}

Test(store_file, no_flipped_bit_passes_for_data_or_for_its_absence) {
    struct backend *store = open_store((journal_limits){.direct_changes = 4});
    put_entries(store, 0, 5);
    put_entries(store, 5, 6);
    crash(store);
    cr_assert_eq(folder_query("SELECT count(*) FROM journal"), 2);
    saved_folder saved = folder_save();
    const struct saved_file *file = saved_file_named(&saved, "store.db");
    int refusals = 0, complaints = 0;
    /* The first page is mostly SQL, of which one bit in each byte is enough. */
    for (size_t bit = 0; bit < 8 * file->size; bit += bit < 8 * (size_t)PAGE ? 9 : 1) {
        if (is_unused(file, bit / 8)) continue;
        restore_flipped(&saved, bit);
        store = sqlite_open(folder, NULL);
        refusals += !store;
        if (!store) continue;
        complaints += count_complaints(store, 6, bit);
        store->ops->close(store);
    }
    cr_assert(refusals > 0 && complaints > 0);
    saved_folder_free(&saved);
}

/* A reader checks nothing as it opens, like a server whose file is too large for that. */
Test(store_file, a_flipped_key_is_found_by_the_reads_that_it_would_mislead) {
    enum { COUNT = 300, HEAD = 6 };
    make_store(COUNT);
    saved_folder saved = folder_save();
    const struct saved_file *file = saved_file_named(&saved, "store.db");
    int complaints = 0;
    for (int index = 0; index < COUNT; index += index < 1 || index > COUNT - 3 ? 1 : 99) {
        char key[16];
        snprintf(key, sizeof key, "key%05d", index);
        for (size_t at = 0; (at = place_of(file, at + 1, key));) {
            /* Before the key come its space and the types of the columns. */
            for (size_t bit = 8 * (at - HEAD); bit < 8 * (at + strlen(key) + 2); bit++) {
                if (bit / 8 >= file->size) break;
                restore_flipped(&saved, bit);
                struct backend *reader = sqlite_open_to_read(folder, NULL);
                if (!reader) continue;
                complaints += count_complaints(reader, COUNT, bit);
                reader->ops->close(reader);
            }
        }
    }
    cr_assert_gt(complaints, 0);
    saved_folder_free(&saved);
}

Test(store_file, a_damaged_value_spoils_only_its_entry_until_that_is_put_again) {
    make_store(3);
    folder_query("UPDATE entries SET value = x'00' WHERE version = 1001");
    struct backend *store = open_store((journal_limits){0});
    cr_assert_eq(count_complaints(store, 3, 0), 2, "its get, and the scan");
    put_entries(store, 1, 3);
    cr_assert_eq(count_complaints(store, 3, 0), 0);
    store->ops->close(store);
}

Test(store_file, damage_to_the_journal_or_the_counters_refuses_the_store_by_name) {
    static const char *const cases[][2] = {
        {"UPDATE journal SET changes = substr(changes, 2) WHERE id = 1", "journal"},
        {"DELETE FROM journal WHERE id = 0", "journal"},
        {"DELETE FROM journal WHERE id = 2", "journal"},
        {"UPDATE counters SET last_version = 1", "counters"},
        {"DELETE FROM counters", "counters"},
    };
    struct backend *store = open_store((journal_limits){.direct_changes = 1});
    for (int i = 0; i < 6; i += 2) put_entries(store, i, i + 2);
    saved_folder saved = folder_save();
    store->ops->close(store);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tyd_error error, wanted;
        folder_restore(&saved);
        folder_query(cases[i][0]);
        snprintf(wanted.message, sizeof wanted.message, "store.db is damaged in its %s;",
                 cases[i][1]);
        cr_assert(!sqlite_open(folder, &error) && strstr(error.message, wanted.message));
        cr_assert(!sqlite_open_to_read(folder, &error) && strstr(error.message, wanted.message));
    }
    saved_folder_free(&saved);
}

static long long bytes_read(void) {
    char line[100];
    FILE *file = fopen("/proc/self/io", "r");
    if (!file) cr_skip_test("the kernel does not count what a process reads");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoll(line + strlen("rchar:"), NULL, 10);
}

Test(store_file, a_read_leaves_large_values_beside_it_unread) {
    static char large[1 << 20];
    struct backend *store = open_store((journal_limits){0});
    put_entries(store, 0, 1);
    cr_assert(store->ops->begin(store, true));
    for (const char *key = "ijlm"; *key; key++)
        cr_assert(store->ops->put(store, SPACE_WAKES, &(tyd_entry){{key, 1}, TYD_BODY(large), 1}));
    cr_assert(store->ops->commit(store));
    store->ops->close(store);

    store = open_reader();
    long long before = bytes_read();
    cr_assert_eq(count_complaints(store, 1, 0), 0);
    cr_assert(store->ops->get(store, SPACE_WAKES, tyd_text("k"), read_entry, &(reading){0}));
    cr_assert_lt(bytes_read() - before, 20 * PAGE);
    store->ops->close(store);
}

static int64_t journal_bytes(void) {
    return folder_query("SELECT sum(length(changes)) FROM journal");
}

Test(store_file, the_journal_stays_near_its_limit_however_much_is_written) {
    struct backend *store = open_store((journal_limits){.journal_bytes = 20000});
    for (int round = 0; round < 200; round++) {
        put_entries(store, round % 5 * 100, round % 5 * 100 + 100);
        cr_assert(journal_bytes() > 0 && journal_bytes() < 60000);
    }
    store->ops->close(store);
}

Test(store_file, what_memory_has_no_room_for_goes_to_the_table_even_in_one_transaction) {
    enum { COUNT = 30000, MEMORY = 10000 };
    struct backend *store = open_store((journal_limits){.memory_bytes = MEMORY});
    put_entries(store, 0, COUNT);
    cr_assert_geq(folder_query("SELECT count(*) FROM entries"),
                  COUNT - 2 * MEMORY / (int64_t)sizeof(pending_key));
    crash(store);
    store = open_store((journal_limits){0});
    cr_assert_eq(count_complaints(store, COUNT, 0), 0);
    store->ops->close(store);
}

Test(store_file, a_scan_that_passes_many_erased_keys_has_them_cleared_away) {
    enum { COUNT = 5000 };
    make_store(COUNT);
    struct backend *store = open_store((journal_limits){0});
    cr_assert(store->ops->begin(store, true));
    for (int i = 0; i < COUNT; i++)
        cr_assert(store->ops->erase(store, SPACE_WAKES, entry_at(i).key));
    cr_assert(
        store->ops->scan(store, (key_range){.space = SPACE_WAKES}, read_entry, &(reading){0}));
    cr_assert(store->ops->commit(store));
    put_entries(store, COUNT, 2 * COUNT);
    cr_assert_eq(folder_query("SELECT count(*) FROM entries"), 0);
    store->ops->close(store);
}

Test(store_file, a_transaction_does_not_lower_the_last_version) {
    struct backend *store = open_store((journal_limits){0});
    store->last_version = 7;
    cr_assert(store->ops->begin(store, true));
    store->ops->roll_back(store);
    cr_assert(store->ops->begin(store, true) && store->ops->commit(store));
    crash(store);
    store = open_store((journal_limits){0});
    cr_assert_eq(store->last_version, 7);
    store->ops->close(store);
}

static void expect_to_read_and_change_nothing(int count) {
    saved_folder before = folder_save();
    struct backend *reader = open_reader();
    reading found = {0};
    cr_assert(!reader->ops->begin(reader, true) && strstr(reader->fault.message, "only for read"));
    reader->ops->roll_back(reader);
    cr_assert(reader->ops->begin(reader, false) &&
              reader->ops->scan(reader, (key_range){.space = SPACE_WAKES}, read_entry, &found) &&
              reader->ops->commit(reader));
    cr_assert(found.next == count && !found.is_wrong && !found.is_flagged);
    reader->ops->close(reader);
    saved_folder after = folder_save();
    cr_assert_eq(after.count, before.count);
    for (size_t i = 0; i < before.count; i++) {
        const struct saved_file *old = &before.files[i],
                                *kept = saved_file_named(&after, old->name);
        cr_assert(kept && kept->size == old->size &&
                      memcmp(kept->bytes, old->bytes, old->size) == 0,
                  "%s has changed", old->name);
    }
    saved_folder_free(&before);
    saved_folder_free(&after);
}

Test(store_file, a_reader_sees_all_that_is_committed_and_changes_no_file) {
    expect_to_read_and_change_nothing(0);
    make_store(10);
    expect_to_read_and_change_nothing(10);
    struct backend *store = open_store((journal_limits){0});
    put_entries(store, 10, 200);
    crash(store);
    expect_to_read_and_change_nothing(200);
    char index[100];
    snprintf(index, sizeof index, "%s/store.db-shm", folder);
    cr_assert_eq(unlink(index), 0);
    expect_to_read_and_change_nothing(200);
    folder_query("PRAGMA user_version = 1");
    expect_to_read_and_change_nothing(0);
    folder_query("PRAGMA user_version = 3");
    tyd_error error;
    cr_assert(!sqlite_open_to_read(folder, &error) && strstr(error.message, "has format 3"));
}

Test(store_file, a_reader_keeps_to_what_it_saw_while_a_server_writes_on) {
    struct backend *store = open_store((journal_limits){.journal_bytes = 1000});
    put_entries(store, 0, 100);
    struct backend *reader = open_reader();
    put_entries(store, 100, 900);
    put_entries(store, 900, 1500);
    cr_assert_eq(count_complaints(reader, 100, 0), 0);
    reader->ops->close(reader);
    store->ops->close(store);
}

Test(store_file, a_reader_says_if_a_server_has_come_and_changed_the_file_under_it) {
    make_store(1);
    char path[100];
    snprintf(path, sizeof path, "%s/store.db", folder);
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[2]){{.tv_sec = 1}, {.tv_sec = 1}}, 0),
                 0);
    struct backend *reader = open_reader();
    make_store(2);
    cr_assert(reader->ops->begin(reader, false) && !reader->ops->commit(reader));
    cr_assert(strstr(reader->fault.message, "was changed while it was read"));
    reader->ops->close(reader);
}
