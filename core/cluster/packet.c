/* Cuts packets from a stream. */
#include "cluster/packet.h"

enum { SMALL_PAYLOAD = 4096 };

size_t packet_fill(const struct cluster *self, struct stream *stream, tyd_time now, char *room) {
    uint64_t limit =
        MIN(stream_end(stream), stream->confirmed + (stream->resends ? PAYLOAD_MAX : WINDOW));
    size_t size = (size_t)MIN(limit - MIN(limit, stream->sent), PAYLOAD_MAX);
    if (size == 0 && now < stream->acknowledge_at) return 0;
    packet_head head = {self->run, stream->sent, stream->received, self->shared->node,
                        stream->has_new_gap};
    char *payload = mempcpy(room, &head, sizeof head);
    const char *kept = buffer_bytes(&stream->unconfirmed).data;
    if (kept) memcpy(payload, kept + (stream->sent - stream->first), size);
    if (stream->sent == stream->confirmed)
        stream->resend_at =
            now + (RESEND_DELAY << MIN(stream->resends, (uint32_t)RESEND_DOUBLINGS));
    stream->sent += size;
    stream->acknowledged = stream->received;
    stream->acknowledge_at = TYD_FOREVER;
    stream->has_new_gap = false;
    return sizeof head + size;
}

static bool may_send_here(const struct cluster *self, const struct peer *peer) {
    return atomic_load(&peer->run) && !peer->is_sending && !atomic_load(&self->sending.may_end) &&
           stream_end(&peer->stream) - peer->stream.sent <= SMALL_PAYLOAD;
}

bool packet_try_send(struct cluster *self, struct peer *peer, tyd_time now) {
    char room[sizeof(packet_head) + SMALL_PAYLOAD];
    pthread_mutex_lock(&peer->lock);
    const struct stream before = peer->stream;
    size_t size = may_send_here(self, peer) ? packet_fill(self, &peer->stream, now, room) : 0;
    bool is_sent = size > 0 && self->carrier->ops->try_send(self->carrier, atomic_load(&peer->run),
                                                            tyd_bytes_of(room, size));
    if (!is_sent) peer->stream = before;
    pthread_mutex_unlock(&peer->lock);
    return is_sent;
}
