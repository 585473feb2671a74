/* Keeps and forgets the frames that a client has been sent. */
#include "net/client/session.h"

#include "net/client/dropped.h"

void session_free(struct gateway *gateway, struct session *self) {
    if (!self) return;
    atomic_fetch_sub(&gateway->admission->sessions, 1);
    buffer_clear(&self->kept, &gateway->shard->heap);
    free(self);
}

static void forget_oldest(struct gateway *gateway, struct session *self) {
    tyd_bytes kept = buffer_bytes(&self->kept);
    CHECK(kept.data != NULL);
    frame_header oldest = frame_header_read(kept.data);
    buffer_consume(&self->kept, &gateway->shard->heap,
                   FRAME_HEADER_SIZE + (size_t)oldest.body_size);
    self->first_kept++;
}

static void forget_before(struct gateway *gateway, struct session *self, uint64_t number) {
    while (self->first_kept < number) forget_oldest(gateway, self);
}

void session_acknowledge(struct gateway *gateway, struct session *self, uint64_t count) {
    self->acknowledged = MAX(self->acknowledged, count);
    forget_before(gateway, self, count);
}

NOINLINE void session_keep(struct gateway *gateway, struct session *self, frame_header header,
                           const void *body) {
    size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
    size_t most = (size_t)shard_limits(gateway->shard)->resume_bytes;
    while (self->first_kept < self->sent && buffer_size(&self->kept) + size > most)
        forget_oldest(gateway, self);
    char *room = size <= most ? buffer_extend(&self->kept, &gateway->shard->heap, size) : NULL;
    if (room) {
        frame_header_write(room, header);
        if (header.body_size > 0) memcpy(room + FRAME_HEADER_SIZE, body, header.body_size);
    } else {
        forget_before(gateway, self, self->sent);
        self->first_kept++;
    }
    self->sent++;
    if (!self->absence.queue) return;
    if (self->first_kept > self->sent_before_absence &&
        self->absence.queue == &gateway->timeouts[WAIT_AWAY])
        gateway_wait(gateway, &self->absence, WAIT_HOPELESS);
    dropped_recount(gateway, self);
}
