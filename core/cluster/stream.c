/* Sends, confirms and resends packets. */
#include "cluster/stream.h"

#include "cluster/audiences.h"
#include "cluster/expulsion.h"
#include "cluster/inbox.h"
#include "cluster/link.h"
#include "cluster/packet.h"
#include "cluster/receipts.h"
#include "cluster/sorting.h"

/* For one peer, before the others have theirs. */
enum { PACKETS_IN_TURN = 4 };

/* An answer usually carries the confirmation sooner than this. */
#define TICK TYD_MS(20)

static tyd_duration patience_of(const struct cluster *self) {
    return cluster_lease(self) / 2;
}

/* Silence shows only if something is unconfirmed, so a quiet link gets a ping now and then. */
static void watch(struct cluster *self, struct peer *peer, tyd_time now) {
    struct stream *stream = &peer->stream;
    tyd_duration silence = now - stream->progress_at;
    if (stream->confirmed == stream_end(stream)) {
        parcel ping = parcel_of(PARCEL_PING, 0, TYD_NO_BODY);
        if (silence >= cluster_lease(self) / (peer->by_request.count > 0 ? 6 : 2))
            link_put_locked(self, peer, &ping);
        return;
    }
    if (stream->sent > stream->confirmed && now >= stream->resend_at) {
        stream->bytes_resent += stream->sent - stream->confirmed;
        stream->sent = stream->confirmed;
        stream->resends++;
    }
    if (silence < patience_of(self)) return;
    atomic_store(&peer->is_unreachable, true);
    /* Without the database no node confirms anything, and the log has that cause already. */
    if (!stream->is_logged_as_down && now + patience_of(self) < atomic_load(&self->valid_until)) {
        stream->is_logged_as_down = true;
        CLUSTER_LOG(self, TYD_LOG_WARNING, "nothing gets through to node %u", peer->node);
    }
    if (peer->by_request.count > 0 && stream->sent == stream->confirmed)
        receipts_fail(self, peer, false);
}

/* Returns whether it needs the next tick. */
static bool serve(struct cluster *self, struct peer *peer, tyd_time now, bool has_stalled) {
    struct stream *stream = &peer->stream;
    pthread_mutex_lock(&peer->lock);
    const uint64_t run = atomic_load(&peer->run);
    if (has_stalled) stream->progress_at = now;
    if (run) watch(self, peer, now);
    audiences_tell_losses(self, peer);
    for (size_t size, sent = 0; run && atomic_load(&peer->run) == run; sent++) {
        if (sent == PACKETS_IN_TURN) errand_rouse(&self->sending);
        if (sent == PACKETS_IN_TURN || !(size = packet_fill(self, stream, now, self->packet)))
            break;
        peer->is_sending = true;
        pthread_mutex_unlock(&peer->lock);
        self->carrier->ops->send(self->carrier, run, tyd_bytes_of(self->packet, size));
        pthread_mutex_lock(&peer->lock);
        peer->is_sending = false;
    }
    bool is_busy = stream->confirmed < stream_end(stream) || stream->acknowledge_at != TYD_FOREVER;
    pthread_mutex_unlock(&peer->lock);
    return is_busy;
}

tyd_time streams_send(struct cluster *self) {
    if (!atomic_load(&self->is_started) || atomic_load(&self->is_expelled)) return TYD_FOREVER;
    tyd_time now = cluster_now(self);
    /* Its own pause says nothing of the others. */
    bool has_stalled = now - self->served_at > patience_of(self) / 2;
    self->served_at = now;
    if (now >= self->probe_at) {
        self->probe_at = now + cluster_period(self);
        self->carrier->ops->send(self->carrier, self->run,
                                 TYD_BODY((packet_head){.run = self->run}));
    }
    atomic_store(&self->is_dozing, true);
    bool is_busy = false;
    FOR_EACH_PEER (peer, self) is_busy |= serve(self, peer, now, has_stalled);
    if (is_busy) atomic_store(&self->is_dozing, false);
    return is_busy ? now + TICK : self->probe_at;
}

tyd_duration streams_linked_for(const struct cluster *self) {
    tyd_time now = cluster_now(self);
    return now - atomic_load(&self->probed_at) < patience_of(self) / 2
               ? now - atomic_load(&self->linked_since) + 1
               : 0;
}

/* Returns whether there is more to send now. */
static bool take_confirmation(struct cluster *self, struct peer *peer, const packet_head *head,
                              tyd_time now) {
    struct stream *stream = &peer->stream;
    if (head->received < stream->confirmed || head->received > stream_end(stream)) return false;
    if (head->received > stream->confirmed) {
        stream->confirmed = head->received;
        stream->sent = MAX(stream->sent, stream->confirmed);
        stream->resends = 0;
        stream->progress_at = now;
        stream->resend_at = now + RESEND_DELAY;
        if (atomic_load(&peer->is_unreachable)) atomic_store(&peer->is_unreachable, false);
        if (stream->is_logged_as_down)
            CLUSTER_LOG(self, TYD_LOG_WARNING, "the link to node %u works again", peer->node);
        stream->is_logged_as_down = false;
    }
    if (stream->confirmed >= stream->mark) {
        atomic_store(&peer->confirmed_until, stream->marked_at);
        stream->mark = stream_end(stream);
        stream->marked_at = now;
    }
    if (head->has_gap) {
        stream->bytes_resent += stream->sent - stream->confirmed;
        stream->sent = stream->confirmed;
    }
    tyd_bytes done = buffer_bytes(&stream->unconfirmed);
    const size_t confirmed = done.size = (size_t)(stream->confirmed - stream->first);
    if (stream->confirmed == stream_end(stream)) done.size = 0;
    for (parcel each; done.data && parcel_next(&done, &each) == TYD_OK;) continue;
    buffer_consume(&stream->unconfirmed, &peer->memory, confirmed - done.size);
    stream->first += confirmed - done.size;
    atomic_store_explicit(&peer->backlog, buffer_size(&stream->unconfirmed), memory_order_relaxed);
    return stream->sent < stream_end(stream);
}

/* Gives the part that is new. */
static tyd_bytes take_payload(struct stream *stream, const packet_head *head, tyd_bytes payload,
                              tyd_time now) {
    stream->acknowledge_at = MIN(stream->acknowledge_at, now + TICK / 2);
    if (head->place > stream->received) {
        if (stream->gap_at != stream->received + 1) stream->has_new_gap = true;
        stream->gap_at = stream->received + 1;
        payload.size = 0;
    }
    size_t old = (size_t)MIN(stream->received - head->place, payload.size);
    stream->received += payload.size - old;
    if (stream->has_new_gap || stream->received - stream->acknowledged >= WINDOW / 8)
        stream->acknowledge_at = now;
    return tyd_bytes_of((const char *)payload.data + old, payload.size - old);
}

static void take(struct cluster *self, struct peer *peer, const packet_head *head,
                 tyd_bytes payload) {
    tyd_time now = cluster_now(self);
    /* One that may be dead to others must confirm nothing, as they would count on it. */
    if (now >= atomic_load(&self->valid_until) || inboxes_are_full(self)) payload.size = 0;
    pthread_mutex_lock(&peer->lock);
    bool is_due = take_confirmation(self, peer, head, now);
    if (payload.size > 0) payload = take_payload(&peer->stream, head, payload, now);
    tyd_time acknowledge_at = peer->stream.acknowledge_at;
    pthread_mutex_unlock(&peer->lock);
    if (payload.size > 0) sorting_take(self, peer, payload);
    if (is_due || acknowledge_at <= now ||
        (acknowledge_at != TYD_FOREVER && atomic_load(&self->is_dozing)))
        errand_rouse(&self->sending);
}

static void take_probe(struct cluster *self) {
    if (!streams_linked_for(self)) atomic_store(&self->linked_since, cluster_now(self));
    atomic_store(&self->probed_at, cluster_now(self));
}

void streams_receive(void *cluster, tyd_bytes packet) {
    struct cluster *self = cluster;
    packet_head head;
    if (packet.size < sizeof head || atomic_load(&self->is_expelled)) return;
    memcpy(&head, packet.data, sizeof head);
    if (head.run == self->run) {
        take_probe(self);
        return;
    }
    pthread_mutex_lock(&self->receiving);
    struct peer *peer = cluster_peer(self, head.node % NODES);
    if (peer && atomic_load(&peer->run) == head.run) {
        take(self, peer, &head,
             tyd_bytes_of((const char *)packet.data + sizeof head, packet.size - sizeof head));
    } else {
        cluster_hear_of_view(self, head.run);
    }
    pthread_mutex_unlock(&self->receiving);
}
