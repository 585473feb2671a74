/* Announces audiences, and sends to those of other nodes. */
#include "cluster/audiences.h"

#include "cluster/expulsion.h"
#include "cluster/link.h"
#include "cluster/outbox.h"
#include "message/ring_backlog.h"
#include "scheduler/delivery.h"
#include "scheduler/notices.h"

enum { LOST_TOPICS_MAX = 1 << 20 };

/* In the count of an event's subscribers. It stays, as it only costs the making of a body. */
#define IS_HEARD_ELSEWHERE (UINT32_C(1) << 31)

static uint64_t bit_of(uint32_t index) {
    return UINT64_C(1) << index % 64;
}

static bool has_bit(const _Atomic uint64_t *words, uint32_t index) {
    return atomic_load(&words[index / 64]) & bit_of(index);
}

/* Declares `each`, for every bit that is set. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_BIT(each, words)                                                      \
    for (uint32_t each##_word = 0, each; each##_word < COUNT_OF(words); each##_word++) \
        for (uint64_t each##_left = atomic_load(&(words)[each##_word]);                \
             each##_left &&                                                            \
             (each = 64 * each##_word + (uint32_t)__builtin_ctzll(each##_left), true); \
             each##_left &= each##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static parcel news_of(uint32_t hash, uint32_t event, bool has_audience) {
    parcel news = parcel_of(PARCEL_AUDIENCE, hash, TYD_NO_BODY);
    news.head.opcode = (uint16_t)event;
    news.head.status = has_audience;
    return news;
}

static uint32_t seconds_now(const struct cluster *self) {
    return (uint32_t)(cluster_now(self) / TYD_SEC(1)) + 1;
}

void audiences_note(struct shard *shard, uint32_t hash, uint16_t event, uint64_t member) {
    struct cluster *self = shard->border->cluster;
    /* A broadcast right behind a join must follow it, before the member's node can say so. */
    if (id_is_far(shard->shared, member)) {
        atomic_store(&self->joined_at[hash], seconds_now(self));
        atomic_fetch_or(&self->listeners[hash][id_node(member) / 64], bit_of(id_node(member)));
        return;
    }
    if (has_bit(self->announced, hash) && has_bit(self->announced_events, event)) return;
    parcel news = news_of(hash, event, true);
    pthread_mutex_lock(&self->announcing);
    links_put_for_all(self, &news);
    atomic_fetch_or(&self->announced[hash / 64], bit_of(hash));
    atomic_fetch_or(&self->announced_events[event / 64], bit_of(event));
    pthread_mutex_unlock(&self->announcing);
}

void audiences_hear(struct cluster *self, const struct peer *peer, const parcel_head *news) {
    if (news->opcode)
        atomic_fetch_or(&self->shared->shards[0]->events->audiences->by_event[news->opcode],
                        IS_HEARD_ELSEWHERE);
    if (news->token >= TOPIC_HASHES) return;
    _Atomic uint64_t *word = &self->listeners[news->token][peer->node / 64];
    if (!news->status) atomic_fetch_and(word, ~bit_of(peer->node));
    uint32_t joined_at = atomic_load(&self->joined_at[news->token]);
    bool may_be_outdated =
        joined_at && TYD_SEC((int64_t)(seconds_now(self) - joined_at)) <= 2 * cluster_lease(self);
    if (news->status || may_be_outdated) atomic_fetch_or(word, bit_of(peer->node));
}

void audiences_greet(struct cluster *self, struct peer *peer) {
    pthread_mutex_lock(&self->announcing);
    FOR_EACH_BIT (hash, self->announced) {
        parcel news = news_of(hash, 0, true);
        link_put(self, peer, &news);
    }
    FOR_EACH_BIT (event, self->announced_events) {
        parcel news = news_of(TOPIC_HASHES, event, true);
        link_put(self, peer, &news);
    }
    pthread_mutex_unlock(&self->announcing);
}

static bool has_audience(const struct cluster *self, uint32_t hash) {
    const _Atomic uint32_t *counts = fanout_counts_at(self->shared->shards[0], hash);
    for (uint32_t core = 0; core < self->shared->core_count; core++) {
        if (atomic_load(&counts[core]) > 0) return true;
    }
    return false;
}

/* A subscriber counts itself and then looks at the bit, so the bit is cleared before the last look.
 */
static void retract(struct cluster *self, uint32_t hash) {
    parcel news = news_of(hash, 0, false);
    pthread_mutex_lock(&self->announcing);
    atomic_fetch_and(&self->announced[hash / 64], ~bit_of(hash));
    if (has_audience(self, hash)) {
        atomic_fetch_or(&self->announced[hash / 64], bit_of(hash));
    } else {
        links_put_for_all(self, &news);
    }
    pthread_mutex_unlock(&self->announcing);
}

void audiences_sweep(struct cluster *self) {
    FOR_EACH_BIT (hash, self->announced) {
        if (!has_audience(self, hash)) retract(self, hash);
    }
}

/* False if it need not be: once one is lost so are all, until the gap has been told of. */
static bool note_if_lost(struct shard *shard, struct peer *peer, const struct envelope *event) {
    if (!atomic_load(&peer->is_losing_events) && outbox_has_room(shard, peer)) return false;
    pthread_mutex_lock(&peer->lock);
    bool is_countable = peer->lost_events.count < LOST_TOPICS_MAX;
    uint32_t topic = is_countable ? event->opcode : EVERY_TOPIC;
    uint64_t key = is_countable ? event->token : 0;
    uint32_t count = map_get(&peer->lost_events, topic, key);
    cluster_need(shard->border->cluster,
                 map_put(&peer->lost_events, topic, key, count + (count < UINT32_MAX)));
    atomic_store(&peer->is_losing_events, true);
    pthread_mutex_unlock(&peer->lock);
    return true;
}

void audiences_tell_losses(struct cluster *self, struct peer *peer) {
    if (!atomic_load(&peer->is_losing_events) ||
        atomic_load(&peer->backlog) > (uint64_t)self->shared->limits.link_bytes / 2)
        return;
    for (size_t i = 0; i < peer->lost_events.capacity; i++) {
        map_cell lost = peer->lost_events.cells[i];
        parcel loss = parcel_of(PARCEL_ENVELOPE, lost.key, TYD_NO_BODY);
        loss.head.kind = KIND_LOSS;
        loss.head.opcode = (uint16_t)lost.scope;
        loss.head.from = lost.value;
        if (lost.value > 0) link_put_locked(self, peer, &loss);
    }
    map_free(&peer->lost_events);
    atomic_store(&peer->is_losing_events, false);
}

static void tell_sender(struct shard *shard, const struct envelope *model, tyd_status reason) {
    struct envelope *lost = pool_take(&shard->envelopes);
    if (!lost) return;
    *lost = *model;
    lost->size = 0;
    lost->to = 0;
    bounce_as_notice(shard, lost, reason);
}

void audiences_fan_out(struct shard *shard, uint32_t hash, const struct envelope *model,
                       tyd_bytes body) {
    struct cluster *self = shard->border->cluster;
    parcel one = parcel_of(PARCEL_ENVELOPE, model->token, body);
    one.head.kind = model->kind;
    one.head.opcode = model->opcode;
    one.head.handler = model->handler;
    one.head.from = model->from;
    FOR_EACH_BIT (node, self->listeners[hash]) {
        struct peer *peer = cluster_peer(self, node);
        if (!peer) continue;
        tyd_status status = model->kind == KIND_BROADCAST      ? outbox_check(shard, node, false)
                            : note_if_lost(shard, peer, model) ? TYD_FULL
                                                               : TYD_OK;
        if (status == TYD_OK) {
            outbox_put(shard, node, &one);
        } else {
            tell_sender(shard, model, status);
        }
    }
}
