/* Fills inboxes, and wakes their cores. */
#include "cluster/inbox.h"

#include "cluster/expulsion.h"

void inbox_put(struct cluster *self, uint32_t core, const parcel *one) {
    struct inbox *inbox = &self->inboxes[core];
    pthread_mutex_lock(&inbox->lock);
    bool is_put = parcel_append(&inbox->parcels, &inbox->memory, one);
    atomic_store_explicit(&inbox->bytes, buffer_size(&inbox->parcels), memory_order_relaxed);
    pthread_mutex_unlock(&inbox->lock);
    cluster_need(self, is_put);
}

void inbox_route(struct cluster *self, const parcel *one) {
    const parcel_head *head = &one->head;
    uint32_t core = head->bucket != NO_BUCKET ? bucket_core(self, head->bucket)
                    : head->way == WAY_OUT    ? id_core(head->to)
                                              : id_core(head->from);
    inbox_put(self, core < self->shared->core_count ? core : 0, one);
}

void inboxes_announce(struct cluster *self) {
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        /* A write, as the doorbell needs. */
        if (atomic_fetch_add(&self->inboxes[core].bytes, 0)) shard_wake(self->shared->shards[core]);
    }
}

bool inboxes_are_full(const struct cluster *self) {
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        if (atomic_load(&self->inboxes[core].bytes) >= (uint64_t)self->shared->limits.link_bytes)
            return true;
    }
    return false;
}
