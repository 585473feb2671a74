/* Queues and serves inquiries. */
#include "host/runtime.h"

/* A busy core rests from them for this many times as long as each slice took. */
enum { PENDING_MAX = 64, REST_FACTOR = 100 };

bool inquiry_submit(struct core *core, struct inquiry *inquiry) {
    struct inquiries *self = &core->inquiries;
    if (atomic_load(&core->runtime->phase) == PHASE_DONE) return false;
    if (atomic_fetch_add(&self->pending, 1) >= PENDING_MAX) {
        atomic_fetch_sub(&self->pending, 1);
        return false;
    }
    atomic_fetch_add(&inquiry->holders, 1);
    inquiry->next = atomic_load(&self->arrived);
    while (!atomic_compare_exchange_weak(&self->arrived, &inquiry->next, inquiry)) continue;
    shard_wake(core->shard);
    return true;
}

static void append(struct inquiries *self, struct inquiry *first) {
    struct inquiry **end = &self->taken;
    while (*end) end = &(*end)->next;
    *end = first;
}

/* They take turns, so a short one does not wait for a long one. */
void inquiries_serve(struct core *core, bool is_busy) {
    struct inquiries *self = &core->inquiries;
    struct shard *shard = core->shard;
    if (is_busy && shard_now(shard) < self->rest_until) return;
    append(self, atomic_exchange(&self->arrived, NULL));
    struct inquiry *inquiry = self->taken;
    if (!inquiry) return;
    self->taken = inquiry->next;
    inquiry->next = NULL;

    shard_read_clock(shard);
    tyd_time began = shard_now(shard);
    bool is_over = atomic_load(&inquiry->holders) == 1 || inquiry->slice(core, inquiry->papers);
    shard_read_clock(shard);
    self->rest_until =
        shard_now(shard) + MIN(REST_FACTOR * (shard_now(shard) - began), TYD_MS(100));
    counter_add(&self->slices, 1);
    if (!is_over) {
        append(self, inquiry);
        return;
    }
    atomic_fetch_sub(&self->pending, 1);
    sem_post(&inquiry->done);
    inquiry_release(inquiry);
}

void inquiries_free(struct inquiries *self) {
    append(self, atomic_exchange(&self->arrived, NULL));
    for (struct inquiry *each = self->taken, *next; each; each = next) {
        next = each->next;
        inquiry_release(each);
    }
}
