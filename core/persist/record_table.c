/* Makes, finds and frees records. */
#include "persist/record_table.h"

#include "persist/durable.h"
#include "persist/durable_scan.h"
#include "persist/keys.h"

static void free_record(struct records *self, struct record *record) {
    durable_forget_all(record);
    envelopes_free(self->shard, record->save_waiters);
    envelopes_free(self->shard, record->next_save_waiters);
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
        map_put(&self->by_digest, digest.scope, digest.key, index))
        return record;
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
    return registry_get(&self->all, &self->by_digest, digest.scope, digest.key);
}

void record_table_free(struct records *self) {
    REGISTRY_FOR_EACH (each, &self->all, struct record) free_record(self, each);
    registry_free(&self->all);
    map_free(&self->by_digest);
}
