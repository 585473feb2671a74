/* The back end's calls: transactions, and reads that see the pending changes over the table's. */
#include "store/sqlite.h"

#include <stdlib.h>

#include "common/check.h"
#include "common/error.h"
#include "store/sqlite_folder.h"
#include "store/sqlite_journal.h"

/* A scan that passes more erased keys than this asks for a fold, which clears them away. */
enum { ERASED_PASSED_MAX = 4096 };

enum { BEGIN_READING, BEGIN_WRITING, COMMIT, STATEMENTS };

static const char *const sql[STATEMENTS] = {
    [BEGIN_READING] = "BEGIN", [BEGIN_WRITING] = "BEGIN IMMEDIATE", [COMMIT] = "COMMIT"};

struct sqlite_backend {
    struct backend backend;
    store_file file;
    sqlite3_stmt *statements[STATEMENTS];
    bool writes; /* in this transaction */
    entry_table entries;
    store_journal journal;
};

static struct sqlite_backend *self_of(struct backend *backend) {
    return CONTAINER_OF(backend, struct sqlite_backend, backend);
}

static bool begin(struct backend *backend, bool writes) {
    struct sqlite_backend *self = self_of(backend);
    if (writes && self->file.is_damaged) {
        error_write(&backend->fault,
                    "the store %s is damaged, so it takes no writes; restore it from a backup",
                    self->file.path);
        return false;
    }
    self->writes = writes;
    return store_file_step(&self->file, self->statements[writes ? BEGIN_WRITING : BEGIN_READING]);
}

static bool visit_pending(const pending_key *node, entry_visitor *visit, void *context) {
    tyd_entry entry = pending_entry(node);
    return node->change->is_erased || visit(context, &entry, true);
}

static bool get(struct backend *backend, key_space space, tyd_bytes key, entry_visitor *visit,
                void *context) {
    struct sqlite_backend *self = self_of(backend);
    const pending_key *node = pending_find(&self->journal.pending, space, key);
    if (!node || !node->change) return entries_get(&self->entries, space, key, visit, context);
    visit_pending(node, visit, context);
    return true;
}

/* The first with a change, from `node` on. NULL at the end of the space. */
static const pending_key *changed_from(const pending_key *node, key_space space) {
    while (node && node->space == space && !node->change) node = node->next[0];
    return node && node->space == space ? node : NULL;
}

static bool merge(struct sqlite_backend *self, key_range range, entry_visitor *visit,
                  void *context) {
    entry_table *table = &self->entries;
    tyd_bytes from = keys_compare(range.after, range.prefix) > 0 ? range.after : range.prefix;
    const pending_key *node =
        changed_from(pending_seek(&self->journal.pending, range.space, from), range.space);
    if (!entries_walk_from(table, range.space, from)) return false;
    for (size_t erased = 0; node || table->walk.has_key;) {
        int order = node ? -1 : 1;
        if (node && table->walk.has_key)
            order = keys_compare(pending_key_bytes(node), table->walk.key);
        tyd_bytes key = order <= 0 ? pending_key_bytes(node) : table->walk.key;
        if (!key_starts_with(key, range.prefix)) break;
        bool is_wanted = keys_compare(key, range.after) != 0, goes_on = true;
        if (order <= 0) {
            if (is_wanted) goes_on = visit_pending(node, visit, context);
            if (node->change->is_erased && ++erased > ERASED_PASSED_MAX)
                self->journal.wants_fold = true;
            node = changed_from(node->next[0], range.space);
        } else if (is_wanted && !entries_walk_visit(table, visit, context, &goes_on)) {
            return false;
        }
        if (!goes_on) break;
        if (order >= 0 && !entries_walk_on(table)) return false;
    }
    return true;
}

static bool scan(struct backend *backend, key_range range, entry_visitor *visit, void *context) {
    bool is_done = merge(self_of(backend), range, visit, context);
    entries_walk_end(&self_of(backend)->entries);
    return is_done;
}

static bool put(struct backend *backend, key_space space, const tyd_entry *entry) {
    CHECK(self_of(backend)->writes);
    return journal_change(&self_of(backend)->journal, space, entry, false);
}

static bool erase(struct backend *backend, key_space space, tyd_bytes key) {
    CHECK(self_of(backend)->writes);
    return journal_change(&self_of(backend)->journal, space, &(tyd_entry){.key = key}, true);
}

static bool commit(struct backend *backend) {
    struct sqlite_backend *self = self_of(backend);
    if ((self->writes && !journal_prepare_commit(&self->journal, backend->last_version)) ||
        !store_file_step(&self->file, self->statements[COMMIT]))
        return false;
    journal_commit(&self->journal);
    return true;
}

static void roll_back(struct backend *backend) {
    store_file_roll_back(&self_of(backend)->file);
    journal_roll_back(&self_of(backend)->journal);
    backend->is_damaged = self_of(backend)->file.is_damaged;
}

static void release(struct backend *backend) {
    struct sqlite_backend *self = self_of(backend);
    journal_free(&self->journal);
    store_file_close(&self->file);
    free(self);
}

/* If the fold fails, the journal stays for the next opening. */
static void fold_and_release(struct backend *backend) {
    store_journal *journal = &self_of(backend)->journal;
    roll_back(backend);
    backend->last_version = journal->committed.counters.last_version;
    if (!journal_is_empty(journal) && begin(backend, true) && journal_fold_all(journal))
        commit(backend);
    roll_back(backend);
    release(backend);
}

typedef bool file_opener(store_file *file, const char *folder, tyd_error *fault);

static struct backend *open_with(const struct backend_ops *ops, file_opener *open_file,
                                 const char *folder, journal_limits limits, tyd_error *error) {
    struct sqlite_backend *self = calloc(1, sizeof *self);
    if (!self) {
        error_write(error, "can't open the store: memory ran out");
        return NULL;
    }
    self->backend.ops = ops;
    if (open_file(&self->file, folder, &self->backend.fault) &&
        store_file_prepare(&self->file, sql, self->statements, STATEMENTS) &&
        entries_open(&self->entries, &self->file) &&
        journal_open(&self->journal, &self->file, &self->entries, limits)) {
        self->backend.last_version = self->journal.committed.counters.last_version;
        return &self->backend;
    }
    error_write(error, "%s", self->backend.fault.message);
    release(&self->backend);
    return NULL;
}

struct backend *sqlite_open_limited(const char *folder, journal_limits limits, tyd_error *error) {
    static const struct backend_ops ops = {begin, get,    scan,      put,
                                           erase, commit, roll_back, .close = fold_and_release};
    struct backend *backend = open_with(&ops, store_file_open, folder, limits, error);
    if (backend) store_file_accept(&self_of(backend)->file);
    return backend;
}

struct backend *sqlite_open(const char *folder, tyd_error *error) {
    return sqlite_open_limited(folder, (journal_limits){0}, error);
}

/* A reader stays in the transaction in which it replayed the journal, so the two agree. */
static bool begin_in_snapshot(struct backend *backend, bool writes) {
    if (writes)
        error_write(&backend->fault, "the store %s is open only for reading",
                    self_of(backend)->file.path);
    return !writes;
}

static bool commit_in_snapshot(struct backend *backend) {
    return store_file_is_unchanged(&self_of(backend)->file);
}

static void roll_back_in_snapshot(struct backend *backend) {}

struct backend *sqlite_open_to_read(const char *folder, tyd_error *error) {
    static const struct backend_ops ops = {
        begin_in_snapshot, get, scan, put, erase, commit_in_snapshot, roll_back_in_snapshot,
        .close = release};
    return open_with(&ops, store_file_open_to_read, folder, (journal_limits){0}, error);
}
