/* The back end's calls, each as one prepared statement. */
#include "store/sqlite.h"

#include <stdlib.h>

#include "common/check.h"
#include "common/error.h"
#include "store/sqlite_file.h"

typedef enum {
    BEGIN_READING,
    BEGIN_WRITING,
    READ_VERSION,
    WRITE_VERSION,
    SCAN,
    PUT,
    ERASE,
    COMMIT,
    STATEMENTS
} statement;

static const char *const sql[STATEMENTS] = {
    [BEGIN_READING] = "BEGIN",
    [BEGIN_WRITING] = "BEGIN IMMEDIATE",
    [READ_VERSION] = "SELECT last_version FROM counters",
    [WRITE_VERSION] = "UPDATE counters SET last_version = ?",
    [SCAN] = "SELECT key, value, version FROM entries WHERE space = ? AND key >= ? ORDER BY key",
    [PUT] = "REPLACE INTO entries (space, key, value, version) VALUES (?, ?, ?, ?)",
    [ERASE] = "DELETE FROM entries WHERE space = ? AND key = ?",
    [COMMIT] = "COMMIT",
};

struct sqlite_backend {
    struct backend backend;
    store_file file;
    sqlite3_stmt *statements[STATEMENTS];
    uint64_t stored_version;
    bool is_damaged; /* so a write could make it worse */
};

static struct sqlite_backend *self_of(struct backend *backend) {
    return CONTAINER_OF(backend, struct sqlite_backend, backend);
}

static bool finish(struct sqlite_backend *self, statement which, int result) {
    bool is_done = result == SQLITE_DONE || result == SQLITE_ROW ||
                   store_file_explain(&self->file, &self->backend.fault);
    self->is_damaged |= result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
    sqlite3_reset(self->statements[which]);
    return is_done;
}

static bool run(struct sqlite_backend *self, statement which) {
    return finish(self, which, sqlite3_step(self->statements[which]));
}

/* A NULL would be bound as SQL's NULL. */
static void bind_bytes(sqlite3_stmt *prepared, int place, tyd_bytes bytes) {
    sqlite3_bind_blob(prepared, place, bytes.size > 0 ? bytes.data : "", (int)bytes.size,
                      SQLITE_STATIC);
}

static sqlite3_stmt *bind_key(struct sqlite_backend *self, statement which, key_space space,
                              tyd_bytes key) {
    sqlite3_bind_int(self->statements[which], 1, (int)space);
    bind_bytes(self->statements[which], 2, key);
    return self->statements[which];
}

static bool begin(struct backend *backend, bool writes) {
    struct sqlite_backend *self = self_of(backend);
    backend->last_version = self->stored_version;
    if (!writes) return run(self, BEGIN_READING);
    if (self->is_damaged) {
        error_write(&backend->fault,
                    "the store %s is damaged, so it takes no writes; restore it from a backup",
                    self->file.path);
        return false;
    }
    if (!run(self, BEGIN_WRITING)) return false;
    int result = sqlite3_step(self->statements[READ_VERSION]);
    /* With no row, asking for a column would replace the step's error with its own. */
    if (result == SQLITE_ROW)
        backend->last_version = self->stored_version =
            (uint64_t)sqlite3_column_int64(self->statements[READ_VERSION], 0);
    return finish(self, READ_VERSION, result);
}

static tyd_bytes column_bytes(sqlite3_stmt *row, int column) {
    const void *data = sqlite3_column_blob(row, column);
    return tyd_bytes_of(data ? data : "", data ? (size_t)sqlite3_column_bytes(row, column) : 0);
}

static bool scan(struct backend *backend, key_range range, entry_visitor *visit, void *context) {
    struct sqlite_backend *self = self_of(backend);
    tyd_bytes from = keys_compare(range.after, range.prefix) > 0 ? range.after : range.prefix;
    sqlite3_stmt *rows = bind_key(self, SCAN, range.space, from);
    int result;
    while ((result = sqlite3_step(rows)) == SQLITE_ROW) {
        tyd_entry entry = {column_bytes(rows, 0), column_bytes(rows, 1),
                           (uint64_t)sqlite3_column_int64(rows, 2)};
        /* A value that could not be read must not pass for an empty one. */
        if (sqlite3_errcode(self->file.database) == SQLITE_NOMEM)
            return finish(self, SCAN, SQLITE_NOMEM);
        if (keys_compare(entry.key, range.after) == 0) continue;
        if (!key_starts_with(entry.key, range.prefix) || !visit(context, &entry, true)) break;
    }
    return finish(self, SCAN, result);
}

typedef struct {
    tyd_bytes key;
    entry_visitor *visit;
    void *context;
} lookup;

static bool visit_if_wanted(void *context, const tyd_entry *entry, bool is_intact) {
    const lookup *wanted = context;
    if (entry->key.size == wanted->key.size) wanted->visit(wanted->context, entry, is_intact);
    return false;
}

static bool get(struct backend *backend, key_space space, tyd_bytes key, entry_visitor *visit,
                void *context) {
    return scan(backend, (key_range){space, .prefix = key}, visit_if_wanted,
                &(lookup){key, visit, context});
}

static bool put(struct backend *backend, key_space space, const tyd_entry *entry) {
    sqlite3_stmt *prepared = bind_key(self_of(backend), PUT, space, entry->key);
    bind_bytes(prepared, 3, entry->value);
    sqlite3_bind_int64(prepared, 4, (int64_t)entry->version);
    return run(self_of(backend), PUT);
}

static bool erase(struct backend *backend, key_space space, tyd_bytes key) {
    bind_key(self_of(backend), ERASE, space, key);
    return run(self_of(backend), ERASE);
}

static bool commit(struct backend *backend) {
    struct sqlite_backend *self = self_of(backend);
    sqlite3_bind_int64(self->statements[WRITE_VERSION], 1, (int64_t)backend->last_version);
    return (backend->last_version == self->stored_version || run(self, WRITE_VERSION)) &&
           run(self, COMMIT);
}

static void roll_back(struct backend *backend) {
    sqlite3 *database = self_of(backend)->file.database;
    if (!sqlite3_get_autocommit(database)) sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
}

static void close_backend(struct backend *backend) {
    struct sqlite_backend *self = self_of(backend);
    for (statement each = 0; each < STATEMENTS; each++) sqlite3_finalize(self->statements[each]);
    store_file_close(&self->file);
    free(self);
}

struct backend *sqlite_open(const char *folder, tyd_error *error) {
    static const struct backend_ops ops = {begin, get,    scan,      put,
                                           erase, commit, roll_back, close_backend};
    struct sqlite_backend *self = calloc(1, sizeof *self);
    if (!self) {
        error_write(error, "can't open the store: memory ran out");
        return NULL;
    }
    self->backend.ops = &ops;
    bool is_ready = store_file_open(&self->file, folder, error);
    for (statement each = 0; each < STATEMENTS && is_ready; each++)
        is_ready = sqlite3_prepare_v2(self->file.database, sql[each], -1, &self->statements[each],
                                      NULL) == SQLITE_OK ||
                   store_file_explain(&self->file, error);
    if (is_ready && begin(&self->backend, true)) roll_back(&self->backend);
    if (is_ready) return &self->backend;
    close_backend(&self->backend);
    return NULL;
}
