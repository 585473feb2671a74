/* Batches and pages leave large values out, so no result is much larger than one value can be. */
#include "postgresql/reads.h"

#include "postgresql/array.h"
#include "store/checksum.h"

enum { BATCH_MAX = 1024, FIRST_PAGE = 32, PAGE_GROWTH = 4, ROWS_BYTES_MAX = 64 << 20 };

/* A key, with room for a zero after it. No longer one fits in PostgreSQL's index. */
enum { BOUND_MAX = 2704 + 1 };

enum { KEY, VERSION, CHECKSUM, VALUE, SPACE };
#define SMALL_ENTRY "key, version, checksum, CASE WHEN length(value) <= 16384 THEN value END"

static tyd_entry entry_at(const PGresult *result, int row) {
    return (tyd_entry){pg_bytes_at(result, row, KEY), pg_bytes_at(result, row, VALUE),
                       pg_number_at(result, row, VERSION)};
}

static bool is_intact(const PGresult *result, int row, key_space space, const tyd_entry *entry) {
    return pg_number_at(result, row, CHECKSUM) == checksum_of_entry(space, entry);
}

static bool visit_at(const PGresult *result, int row, key_space space, entry_visitor *visit,
                     void *context) {
    tyd_entry entry = entry_at(result, row);
    return visit(context, &entry, is_intact(result, row, space, &entry));
}

static bool keep_found(const pg_reader *self, int row) {
    const PGresult *result = self->connection->result;
    key_space space = (key_space)pg_number_at(result, row, SPACE);
    tyd_entry entry = entry_at(result, row);
    if (PQgetisnull(result, row, VALUE) || self->rows->bytes > ROWS_BYTES_MAX)
        return pg_rows_set(self->rows, space, &(tyd_entry){.key = entry.key}, ROW_LEFT_OUT);
    return pg_rows_set(self->rows, space, &entry,
                       is_intact(result, row, space, &entry) ? ROW_INTACT : ROW_DAMAGED);
}

bool pg_read_wanted(const pg_reader *self, const pg_row *first) {
    static const char sql[] =
        "SELECT found.* FROM (SELECT unnest($1::smallint[]), unnest($2::bytea[])) wanted (s, k),"
        " LATERAL (SELECT " SMALL_ENTRY ", space FROM tickyard.entries"
        " WHERE space = s AND key = k LIMIT 1) found";
    pg_row *batch[BATCH_MAX];
    size_t count = 0, bytes = 0;
    for (size_t i = (size_t)(first - self->rows->items); i < self->rows->count && count < BATCH_MAX;
         i++) {
        pg_row *each = &self->rows->items[i];
        /* Only these have had their lock taken, if they need one. */
        if (each->state != ROW_WANTED ||
            space_is_shared(each->space) != space_is_shared(first->space))
            continue;
        batch[count++] = each;
        bytes += each->entry.key.size;
    }
    tyd_writer spaces = pg_array_of(PG_SMALLINT, count, count * sizeof(int16_t));
    tyd_writer keys = pg_array_of(PG_BYTEA, count, bytes);
    for (size_t i = 0; i < count; i++) {
        pg_array_add_number(&spaces, batch[i]->space, sizeof(int16_t));
        pg_array_add_bytes(&keys, batch[i]->entry.key);
        batch[i]->state = ROW_ABSENT;
    }
    pg_allow(self->connection, self->patience);
    bool is_read = spaces.data && keys.data
                       ? PG_QUERY(self->connection, sql, tyd_written(&spaces), tyd_written(&keys))
                       : pg_lack_memory(self->connection);
    free(spaces.data);
    free(keys.data);
    for (int row = 0; is_read && row < PQntuples(self->connection->result); row++)
        is_read = keep_found(self, row) || pg_lack_memory(self->connection);
    return is_read;
}

static bool read_whole(const pg_reader *self, key_space space, tyd_bytes key) {
    static const char sql[] = "SELECT key, version, checksum, value FROM tickyard.entries"
                              " WHERE space = $1::bigint AND key = $2::bytea";
    pg_allow(self->connection, self->patience);
    return PG_QUERY(self->connection, sql, PG_NUMBER(space), key);
}

bool pg_read_one(const pg_reader *self, key_space space, tyd_bytes key, entry_visitor *visit,
                 void *context) {
    const pg_row *row = pg_rows_find(self->rows, space, key);
    if (row && row->state > ROW_LEFT_OUT) {
        if (row->state != ROW_ABSENT && row->state != ROW_ERASED)
            visit(context, &row->entry, row->state != ROW_DAMAGED);
        return true;
    }
    if (!read_whole(self, space, key)) return false;
    if (PQntuples(self->connection->result) > 0)
        visit_at(self->connection->result, 0, space, visit, context);
    return true;
}

typedef struct {
    const pg_reader *reader;
    key_space space;
    entry_visitor *visit;
    void *context;
    bool goes_on;
    const pg_row *change, *changes_end; /* that are still to come */
    uint8_t from[BOUND_MAX], below[BOUND_MAX];
    size_t from_size, below_size; /* the second is 0 if the space's end is the range's */
} scanning;

static void start_at(scanning *self, tyd_bytes key, bool is_excluded) {
    CHECK(key.size < BOUND_MAX);
    if (key.size > 0) memcpy(self->from, key.data, key.size);
    self->from[key.size] = 0;
    self->from_size = key.size + is_excluded;
}

static void set_bounds(scanning *self, key_range range) {
    start_at(self, range.prefix, false);
    memcpy(self->below, self->from, self->below_size = self->from_size);
    while (self->below_size > 0 && self->below[self->below_size - 1] == UINT8_MAX)
        self->below_size--;
    if (self->below_size > 0) self->below[self->below_size - 1]++;
    if (range.after.size > 0 && keys_compare(range.after, range.prefix) >= 0)
        start_at(self, range.after, true);
}

/* The caller clears it. NULL after a fault. */
static PGresult *read_page(const scanning *self, int limit) {
#define PAGE(condition)                                                                          \
    "SELECT " SMALL_ENTRY " FROM tickyard.entries WHERE space = $1::bigint AND key >= $2::bytea" \
    " AND " condition " ORDER BY key LIMIT $4::bigint"
    static const char bounded[] = PAGE("key < $3::bytea"), open[] = PAGE("$3::bytea = ''");
    pg_connection *connection = self->reader->connection;
    pg_allow(connection, self->reader->patience);
    if (!PG_QUERY(connection, self->below_size > 0 ? bounded : open, PG_NUMBER(self->space),
                  tyd_bytes_of(self->from, self->from_size),
                  tyd_bytes_of(self->below, self->below_size), PG_NUMBER(limit)))
        return NULL;
    PGresult *page = connection->result;
    connection->result = NULL;
    return page;
}

/* Up to a key, or with NULL to the end. Returns whether that key has a change. */
static bool visit_changes(scanning *self, const tyd_bytes *key) {
    for (; self->goes_on && self->change < self->changes_end; self->change++) {
        int order = key ? keys_compare(self->change->entry.key, *key) : -1;
        if (order >= 0) return order == 0;
        if (self->change->state == ROW_PUT)
            self->goes_on = self->visit(self->context, &self->change->entry, true);
    }
    return false;
}

static bool visit_page(scanning *self, const PGresult *page) {
    for (int row = 0; row < PQntuples(page) && self->goes_on; row++) {
        tyd_bytes key = pg_bytes_at(page, row, KEY);
        if (visit_changes(self, &key) || !self->goes_on) continue;
        if (!PQgetisnull(page, row, VALUE)) {
            self->goes_on = visit_at(page, row, self->space, self->visit, self->context);
            continue;
        }
        if (!read_whole(self->reader, self->space, key)) return false;
        const PGresult *whole = self->reader->connection->result;
        if (PQntuples(whole) > 0)
            self->goes_on = visit_at(whole, 0, self->space, self->visit, self->context);
    }
    return true;
}

static bool visit_pages(scanning *self) {
    for (int limit = FIRST_PAGE; self->goes_on; limit = MIN(limit * PAGE_GROWTH, BATCH_MAX)) {
        PGresult *page = read_page(self, limit);
        bool is_read = page && visit_page(self, page);
        bool is_full = is_read && PQntuples(page) == limit;
        if (is_full) start_at(self, pg_bytes_at(page, limit - 1, KEY), true);
        PQclear(page);
        if (!is_full) return is_read;
    }
    return true;
}

bool pg_read_range(const pg_reader *self, key_range range, entry_visitor *visit, void *context) {
    size_t count;
    pg_row *changes = pg_rows_sort_changes(self->rows, &range, &count);
    if (!changes) return pg_lack_memory(self->connection);
    scanning scan = {
        self, range.space, visit, context, true, changes, .changes_end = changes + count};
    set_bounds(&scan, range);
    bool is_read = visit_pages(&scan);
    if (is_read) visit_changes(&scan, NULL);
    free(changes);
    return is_read;
}
