/* Appends to a peer's stream, and empties that of one that has gone. */
#include "cluster/link.h"

#include "cluster/expulsion.h"
#include "cluster/inbox.h"
#include "cluster/receipts.h"

/* A report must not come back so: it may have been committed. */
static bool is_missed_if_lost(const parcel_head *head) {
    if (head->type != PARCEL_ENVELOPE || head->way != WAY_OUT) return false;
    switch (head->kind) {
    case KIND_SEND:
    case KIND_POST:
    case KIND_MAIL:
    case KIND_LEGACY:
    case KIND_PUBLISH:
    case KIND_PUSH:
    case KIND_BIND:
    case KIND_LOGIN:
    case KIND_JOIN:
    case KIND_BROADCAST: return true;
    default: return head->kind == KIND_SPAWN && head->status == TYD_OK;
    }
}

void link_abandon(struct cluster *self, struct peer *peer) {
    FOR_EACH_PARCEL (each, &peer->stream.unconfirmed) {
        if (!is_missed_if_lost(&each.head)) continue;
        each.head.way = WAY_LOST;
        each.head.node = 0;
        inbox_route(self, &each);
    }
    buffer_clear(&peer->stream.unconfirmed, &peer->memory);
    atomic_store(&peer->backlog, 0);
    receipts_fail(self, peer, true);
}

static void begin_put(const struct cluster *self, struct peer *peer) {
    if (buffer_size(&peer->stream.unconfirmed) == 0) peer->stream.progress_at = cluster_now(self);
}

/* Answers and news of names can't be refused at `link_bytes`, and mail has a limit of its own. */
static bool is_hopeless(const struct cluster *self, const struct peer *peer) {
    const tyd_limits *limits = &self->shared->limits;
    return atomic_load(&peer->is_unreachable) &&
           buffer_size(&peer->stream.unconfirmed) >
               2 * (size_t)(limits->link_bytes + limits->mail_bytes);
}

static void end_put(struct cluster *self, struct peer *peer, bool has_memory) {
    cluster_need(self, has_memory);
    if (is_hopeless(self, peer))
        cluster_expel(self, "too much waits for a node that it can't reach");
    atomic_store_explicit(&peer->backlog, buffer_size(&peer->stream.unconfirmed),
                          memory_order_relaxed);
    if (!atomic_load(&peer->run)) link_abandon(self, peer);
}

void link_put_locked(struct cluster *self, struct peer *peer, const parcel *one) {
    begin_put(self, peer);
    end_put(self, peer, parcel_append(&peer->stream.unconfirmed, &peer->memory, one));
    errand_rouse(&self->sending);
}

void link_put(struct cluster *self, struct peer *peer, const parcel *one) {
    pthread_mutex_lock(&peer->lock);
    link_put_locked(self, peer, one);
    pthread_mutex_unlock(&peer->lock);
}

void link_put_all(struct cluster *self, struct peer *peer, const buffer *parcels) {
    pthread_mutex_lock(&peer->lock);
    begin_put(self, peer);
    bool has_memory =
        buffer_append(&peer->stream.unconfirmed, &peer->memory, buffer_bytes(parcels));
    FOR_EACH_PARCEL (each, parcels) has_memory &= receipts_note_sent(peer, &each);
    end_put(self, peer, has_memory);
    pthread_mutex_unlock(&peer->lock);
}

void links_put_for_all(struct cluster *self, const parcel *one) {
    FOR_EACH_PEER (peer, self) link_put(self, peer, one);
}
