/* Lists the keys that game code has put in the store. */
#include "monitor/store_pages.h"

typedef struct {
    const key_page *page;
    const row_list *keys;
    size_t count;
} listing;

static bool take(void *context, const tyd_entry *entry, bool is_intact) {
    listing *self = context;
    if (!key_matches(entry->key, self->page->prefix, self->page->search)) return true;
    if (self->count++ == self->keys->limit) return false;
    size_t shown = is_intact ? MIN(entry->value.size, (size_t)VALUE_SHOWN_MAX) : 0;
    key_row row = {entry->key,
                   {entry->value.data, shown},
                   entry->value.size,
                   entry->version,
                   .is_damaged = !is_intact};
    self->keys->rows.take(self->keys->rows.context, &row);
    return true;
}

tyd_status tyd_monitor_keys(tyd_runtime *runtime, key_page *page, row_list *keys) {
    return key_page_scan(page, runtime, (key_range){SPACE_GAME, page->prefix, page->after}, take,
                         &(listing){page, keys, 0});
}
