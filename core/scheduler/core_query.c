/* Queues and serves queries. */
#include "runtime/runtime.h"

/* A busy core rests from them for this many times as long as each slice took. */
enum { PENDING_MAX = 64, REST_FACTOR = 100 };

bool core_query_submit(struct core *core, struct core_query *query) {
    struct core_queries *self = &core->queries;
    if (atomic_load(&core->runtime->phase) == PHASE_DONE) return false;
    if (atomic_fetch_add(&self->pending, 1) >= PENDING_MAX) {
        atomic_fetch_sub(&self->pending, 1);
        return false;
    }
    atomic_fetch_add(&query->holders, 1);
    query->next = atomic_load(&self->arrived);
    while (!atomic_compare_exchange_weak(&self->arrived, &query->next, query)) continue;
    shard_wake(core->shard);
    return true;
}

static void append(struct core_queries *self, struct core_query *first) {
    struct core_query **end = &self->taken;
    while (*end) end = &(*end)->next;
    *end = first;
}

/* They take turns, so a short one does not wait for a long one. */
void core_queries_serve(struct core *core, bool is_busy) {
    struct core_queries *self = &core->queries;
    struct shard *shard = core->shard;
    if (is_busy && shard_now(shard) < self->rest_until) return;
    append(self, atomic_exchange(&self->arrived, NULL));
    struct core_query *query = self->taken;
    if (!query) return;
    self->taken = query->next;
    query->next = NULL;

    shard_read_clock(shard);
    tyd_time began = shard_now(shard);
    bool is_over = atomic_load(&query->holders) == 1 || query->slice(core, query->data);
    shard_read_clock(shard);
    self->rest_until =
        shard_now(shard) + MIN(REST_FACTOR * (shard_now(shard) - began), TYD_MS(100));
    counter_add(&self->slices, 1);
    if (!is_over) {
        append(self, query);
        return;
    }
    atomic_fetch_sub(&self->pending, 1);
    sem_post(&query->done);
    core_query_release(query);
}

void core_queries_free(struct core_queries *self) {
    append(self, atomic_exchange(&self->arrived, NULL));
    for (struct core_query *each = self->taken, *next; each; each = next) {
        next = each->next;
        core_query_release(each);
    }
}
