/* Makes, finds and frees records. */
#include "persist/record_table.h"

#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/keys.h"

static void free_record(struct records *self, struct record *record) {
    durable_forget_all(record);
    struct envelope_list *const save_waiters[] = {&record->save_waiters,
                                                  &record->next_save_waiters};
    for (size_t i = 0; i < COUNT_OF(save_waiters); i++) {
        while (save_waiters[i]->first) envelope_free(self->shard, envelopes_take(save_waiters[i]));
    }
    free(record->key.data);
    free(record->snapshot.data);
    free(record->foreign.data);
    registry_remove(&self->all, record, record->index);
}

struct record *record_table_add(struct records *self, tyd_bytes key, tyd_bytes stored) {
    uint32_t index;
    struct record *record = registry_add(&self->all, &index);
    if (!record) return NULL;
    *record =
        (struct record){record->generation, index, .wake = TYD_FOREVER, .wake_stored = TYD_FOREVER};
    list_init(&record->timers);
    list_init(&record->in_checks);
    list_init(&record->in_retries);
    list_init(&record->in_pending);
    key_digest digest = key_digest_of(key);
    if (owned_bytes_set(&record->key, key) && owned_bytes_set(&record->snapshot, stored) &&
        map_put(&self->by_digest, digest.scope, digest.key, index)) {
        return record;
    }
    free_record(self, record);
    return NULL;
}

void record_table_drop_if_done(struct records *self, struct record *record) {
    if (record->actor || record->is_dirty || record->is_saving) return;
    key_digest digest = key_digest_of(bytes_in(record->key));
    map_remove(&self->by_digest, digest.scope, digest.key);
    durable_scan_expect(self, record->wake_stored);
    free_record(self, record);
}

struct record *record_table_find(const struct records *self, tyd_bytes key) {
    key_digest digest = key_digest_of(key);
    uint32_t index = map_get(&self->by_digest, digest.scope, digest.key);
    return index ? registry_at(&self->all, index) : NULL;
}

void record_table_free(struct records *self) {
    REGISTRY_FOR_EACH (each, &self->all, struct record) free_record(self, each);
    registry_free(&self->all);
    map_free(&self->by_digest);
}
