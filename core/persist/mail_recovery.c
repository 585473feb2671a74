/* Delivers stored mail, and keeps what has no handler yet. */
#include "persist/mail_recovery.h"

#include "common/error.h"
#include "store/batch.h"

/* The epoch in which a scan must deliver it here, or 0. */
static uint64_t hand_for(const struct tenure *tenure, const stored_mail *read) {
    uint64_t epoch = tenure->buckets[key_bucket(read->digest)].epoch;
    bool is_due = read->label.stamp < tenure->scanned_view && epoch <= tenure->scanned_view &&
                  !map_get(&tenure->mail_in_hand, (uint32_t)epoch, read->label.number);
    return is_due ? epoch : 0;
}

bool mail_is_due(const struct shard *shard, const tyd_entry *stored) {
    stored_mail read;
    return mail_read_stored(stored, &read) && hand_for(shard->records->tenure, &read);
}

tyd_status mail_take_stored(struct shard *shard, const tyd_entry *stored) {
    struct tenure *tenure = shard->records->tenure;
    stored_mail read;
    uint64_t epoch = mail_read_stored(stored, &read) ? hand_for(tenure, &read) : 0;
    uint64_t number = read.label.number;
    if (!epoch) return TYD_NOT_FOUND;
    if (!map_put(&tenure->mail_in_hand, (uint32_t)epoch, number, 1)) return TYD_NO_MEMORY;
    tyd_status status = mail_deliver_stored(shard, &read, epoch);
    if (status != TYD_OK) map_remove(&tenure->mail_in_hand, (uint32_t)epoch, number);
    return status;
}

typedef struct {
    struct runtime_shared *shared;
    bool cores_are_running;
    tyd_status status;
    uint64_t stranded;
} recovery;

static tyd_status strand(owned_bytes *all, const tyd_entry *stored) {
    size_t size = result_entry_size(stored);
    char *grown = realloc(all->data, all->size + size);
    if (!grown) return TYD_NO_MEMORY;
    tyd_writer end = tyd_writer_of(grown + all->size, size);
    result_add(&end, stored);
    *all = (owned_bytes){grown, all->size + size};
    return TYD_OK;
}

static bool recover_one(void *context, const tyd_entry *stored, bool is_intact) {
    recovery *self = context;
    if (!is_intact) {
        store_report_damage(self->shared->shards[0]->records->shared->store, SPACE_MAIL,
                            stored->key);
        return true;
    }
    stored_mail read;
    bool is_sound = mail_read_stored(stored, &read);
    struct shard *home = self->shared->shards[key_home(self->shared, read.digest)];
    tyd_status status =
        is_sound && !self->cores_are_running ? mail_deliver_stored(home, &read, 0) : TYD_NOT_FOUND;
    self->stranded += status == TYD_NOT_FOUND || status == TYD_INVALID;
    if (is_sound && status == TYD_NOT_FOUND) status = strand(&home->records->stranded_mail, stored);
    if (status == TYD_NO_MEMORY) self->status = status;
    return self->status == TYD_OK;
}

/* An attempt that has failed may have left some. */
static bool recover_all(struct backend *backend, void *context) {
    const struct runtime_shared *shared = ((recovery *)context)->shared;
    for (uint32_t core = 0; core < shared->core_count; core++)
        shared->shards[core]->records->stranded_mail.size = 0;
    return backend->ops->scan(backend, (key_range){.space = SPACE_MAIL}, recover_one, context);
}

tyd_status mail_recover(struct runtime_shared *shared, bool cores_are_running, tyd_error *error) {
    recovery self = {shared, .cores_are_running = cores_are_running};
    TYD_TRY(store_transact(shared->shards[0]->records->shared->store, false, recover_all, &self,
                           error));
    if (self.stranded > 0 && !cores_are_running)
        logger_print(
            &shared->log, logger_write, TYD_LOG_WARNING, LOG_NO_CORE,
            "messages that stay in the store, as their actor type or handler is not loaded: %llu",
            (unsigned long long)self.stranded);
    return self.status == TYD_OK ? TYD_OK : FAIL_NO_MEMORY(error);
}

void mail_deliver_stranded(struct shard *shard) {
    owned_bytes *all = &shard->records->stranded_mail;
    tyd_bytes rest = bytes_in(*all), one = rest;
    all->size = 0;
    for (tyd_entry entry; tyd_store_next(&rest, &entry); one = rest) {
        stored_mail read;
        if (mail_read_stored(&entry, &read) && mail_deliver_stored(shard, &read, 0) == TYD_OK)
            continue;
        memmove((char *)all->data + all->size, one.data, one.size - rest.size);
        all->size += one.size - rest.size;
    }
    if (all->size > 0) return;
    free(all->data);
    all->data = NULL;
}
