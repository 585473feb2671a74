/* Scans in short transactions. */
#include "monitor/store_pages.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A scan reads each value, to check it. */
enum { ENTRIES_PER_TRANSACTION = 128, BYTES_PER_TRANSACTION = 256 << 10 };
enum { TRANSACTIONS_PER_PAGE = 128, REST_MICROSECONDS = 100 };

static bool has_store(struct store *store) {
    if (atomic_load(&store->is_open)) return true;
    char path[PATH_MAX];
    return store->folder && snprintf(path, sizeof path, "%s/store.db", store->folder) < PATH_MAX &&
           access(path, F_OK) == 0;
}

tyd_status store_peek(tyd_runtime *runtime, store_task *task, void *context, tyd_error *error) {
    struct store *store = &runtime->store;
    return has_store(store) ? store_transact(store, false, task, context, error) : TYD_OK;
}

bool key_matches(tyd_bytes key, tyd_bytes prefix, tyd_bytes search) {
    return key_starts_with(key, prefix) &&
           (search.size == 0 || memmem(key.data, key.size, search.data, search.size));
}

void key_page_set_next(key_page *page, tyd_bytes key) {
    page->next_size = MIN(key.size, sizeof page->next);
    if (key.size > 0) memcpy(page->next, key.data, page->next_size);
}

typedef struct {
    key_page *page;
    key_range range;
    entry_visitor *visit;
    void *context;
    size_t entries; /* in this transaction */
    size_t bytes;
    bool has_more;
    bool is_full;
} scanning;

static bool take(void *context, const tyd_entry *entry, bool is_intact) {
    scanning *self = context;
    bool has_time =
        self->entries++ < ENTRIES_PER_TRANSACTION && self->bytes < BYTES_PER_TRANSACTION;
    self->is_full = has_time && !self->visit(self->context, entry, is_intact);
    self->has_more = !has_time || self->is_full;
    self->bytes += entry->value.size;
    if (!self->has_more) key_page_set_next(self->page, entry->key);
    return !self->has_more;
}

static bool scan_some(struct backend *backend, void *context) {
    scanning *self = context;
    return backend->ops->scan(backend, self->range, take, self);
}

tyd_status key_page_scan(key_page *page, tyd_runtime *runtime, key_range range,
                         entry_visitor *visit, void *context) {
    char after[sizeof page->next];
    key_page_set_next(page, range.after);
    for (int left = TRANSACTIONS_PER_PAGE; left > 0; left--) {
        range.after = tyd_bytes_of(memcpy(after, page->next, page->next_size), page->next_size);
        scanning self = {page, range, visit, .context = context};
        TYD_TRY(store_peek(runtime, scan_some, &self, &page->error));
        if (!self.has_more) page->next_size = 0;
        if (!self.has_more || self.is_full) break;
        usleep(REST_MICROSECONDS); /* or this thread would have the lock again before a commit */
    }
    return TYD_OK;
}
