/* Queues and serves queries. */
#include "scheduler/core_query.h"

/* A busy core rests from them for this many times as long as each slice took. */
enum { PENDING_MAX = 64, REST_FACTOR = 100 };

struct core_query *core_query_new(query_slice *slice, tyd_bytes given, size_t size) {
    struct core_query *self = calloc(1, sizeof *self + size);
    if (!self) return NULL;
    self->slice = slice;
    atomic_init(&self->holders, 1);
    sem_init(&self->done, 0, 0);
    if (given.size > 0) memcpy(self->data, given.data, given.size);
    return self;
}

void core_query_release(struct core_query *self) {
    if (!self || atomic_fetch_sub(&self->holders, 1) > 1) return;
    if (self->reply.size == BODY_IS_OUTSIDE) free(self->reply.body.outside.data);
    free(self);
}

bool core_query_submit(struct shard *shard, struct core_query *query) {
    struct core_queries *self = shard->queries;
    if (atomic_fetch_add(&self->pending[query->is_wait], 1) >= PENDING_MAX) {
        atomic_fetch_sub(&self->pending[query->is_wait], 1);
        return false;
    }
    query->number = atomic_fetch_add(&self->last_number, 1) + 1;
    atomic_fetch_add(&query->holders, 1);
    query->next = atomic_load(&self->arrived);
    while (!atomic_compare_exchange_weak(&self->arrived, &query->next, query)) continue;
    shard_wake(shard);
    return true;
}

static void append(struct core_queries *self, struct core_query *query) {
    struct core_query **end = &self->taken[query->is_wait];
    while (*end) end = &(*end)->next;
    query->next = NULL;
    *end = query;
}

static void take_arrived(struct core_queries *self) {
    if (LIKELY(!atomic_load(&self->arrived))) return;
    for (struct core_query *each = atomic_exchange(&self->arrived, NULL), *next; each;
         each = next) {
        next = each->next;
        append(self, each);
    }
}

static bool is_over(struct shard *shard, struct core_query *query) {
    if (atomic_load(&query->holders) == 1) return true;
    return query->slice ? query->slice(shard, query->data) : query->reply.kind == KIND_POSTED_REPLY;
}

static void finish(struct core_queries *self, struct core_query *query) {
    atomic_fetch_sub(&self->pending[query->is_wait], 1);
    atomic_store(&query->is_done, true);
    sem_post(&query->done);
    core_query_release(query);
}

/* They take turns, so a short one does not wait for a long one. */
void core_queries_serve(struct shard *shard) {
    struct core_queries *self = shard->queries;
    take_arrived(self);
    struct core_query *query = self->taken[false];
    if (LIKELY(!query) || (self->core_is_busy && shard_now(shard) < self->rest_until)) return;
    self->taken[false] = query->next;
    shard_read_clock(shard);
    tyd_time began = shard_now(shard);
    (is_over(shard, query) ? finish : append)(self, query);
    shard_read_clock(shard);
    self->rest_until =
        shard_now(shard) + MIN(REST_FACTOR * (shard_now(shard) - began), TYD_MS(100));
    counter_add(&self->slices, 1);
}

void core_queries_check_waits(struct shard *shard) {
    for (struct core_query **link = &shard->queries->taken[true], *each; (each = *link);) {
        if (is_over(shard, each)) {
            *link = each->next;
            finish(shard->queries, each);
        } else {
            link = &each->next;
        }
    }
}

tyd_status core_queries_receive_reply(struct shard *shard, struct envelope *reply) {
    take_arrived(shard->queries);
    struct core_query *query = shard->queries->taken[true];
    while (query && query->number != reply->token) query = query->next;
    if (!query) return TYD_TIMEOUT;
    query->reply.kind = KIND_POSTED_REPLY;
    query->reply.status =
        envelope_fill_off_core(&query->reply, envelope_body(reply)) ? reply->status : TYD_NO_MEMORY;
    envelope_free(shard, reply);
    return TYD_OK;
}

void core_queries_free(struct shard *shard) {
    struct core_queries *self = shard->queries;
    take_arrived(self);
    for (size_t i = 0; i < COUNT_OF(self->taken); i++) {
        for (struct core_query *each = self->taken[i], *next; each; each = next) {
            next = each->next;
            core_query_release(each);
        }
    }
}
