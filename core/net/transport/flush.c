/* Writes to a connection, and closes it. */
#include "net/transport/flush.h"

#include "net/transport/connection_transfer.h"
#include "net/transport/handshake.h"
#include "net/transport/input.h"
#include "net/transport/output.h"

static bool is_sending(const struct connection *self) {
    return buffer_size(&self->sending) > 0;
}

/* Leaves the output empty, and returns what is to be sent in its place. */
static buffer *seal_output(struct transport *transport, struct connection *self) {
    heap *memory = &transport->shard->heap;
    tls_write(self->tls, memory, buffer_bytes(&self->output));
    buffer_clear(&self->output, memory);
    if (self->state == CONNECTION_LEAVING && !self->is_moving) tls_close(self->tls, memory);
    if (UNLIKELY(self->tls->fault) && (self->state == CONNECTION_OPEN || self->is_moving))
        connection_abort(transport, self, TYD_PARTED_LOST);
    return &self->tls->sealed;
}

static void write_output(struct transport *transport, struct connection *self) {
    if (is_sending(self) || self->state == CONNECTION_ABORTED) return;
    buffer *next = self->tls ? seal_output(transport, self) : &self->output;
    if (buffer_size(next) == 0 || self->state == CONNECTION_ABORTED) return;
    self->sending = *next;
    *next = (buffer){0};
    self->socket.unsent = buffer_bytes(&self->sending);
    transport->has_written = true;
    counter_add(&transport->shard->metrics.writes, 1);
    counter_add(&transport->shard->metrics.bytes_sent, self->socket.unsent.size);

    io_result result = transport->reactor->ops->send(transport->reactor, &self->socket);
    if (result == IO_DONE) buffer_clear(&self->sending, &transport->shard->heap);
    if (result == IO_FAILED) connection_abort(transport, self, TYD_PARTED_LOST);
}

/* A handshake that has begun may have its end in the input, and frames behind that. */
static bool is_owed_answers(const struct connection *self) {
    if (connection_is_queued(self)) return self->tls->ssl != NULL;
    const struct credit *credit = self->credit;
    return self->has_frame_waiting || (credit && (credit->open_requests > 0 || credit->used > 0));
}

/* A WebSocket's close waits only for the frames before it, as nobody would read their answers. */
static void part_if_done(struct transport *transport, struct connection *self) {
    if (UNLIKELY(transport->leave_by != TYD_FOREVER)) {
        connection_disconnect(transport, self, TYD_PARTED_SHUTDOWN);
    } else if (UNLIKELY(websocket_is_broken(&self->websocket))) {
        connection_disconnect(transport, self, TYD_PARTED_BAD_INPUT);
    } else if (UNLIKELY(self->websocket.has_heard_close)) {
        if (!input_has_whole_frame(self))
            connection_disconnect(transport, self, TYD_PARTED_BY_CHOICE);
    } else if (UNLIKELY(self->has_finished) && !is_sending(self) && !is_owed_answers(self)) {
        bool owed_a_farewell =
            self->protocol == PROTOCOL_WEBSOCKET || (self->credit && self->owes_goodbye);
        connection_hang_up(transport, self,
                           owed_a_farewell ? TYD_PARTED_LOST : TYD_PARTED_BY_CHOICE);
    }
}

static void update_reading(struct transport *transport, struct connection *self) {
    counter *limit = self->state == CONNECTION_OPEN ? input_limit_reached(transport, self) : NULL;
    if (limit && !self->is_paused) counter_add(limit, 1);
    self->is_paused = limit != NULL;
    bool should_read = !self->is_paused && !self->has_finished && !self->is_moving;
    if (should_read != self->socket.is_reading)
        transport->reactor->ops->read(transport->reactor, &self->socket, should_read);
}

/* WAITS if the next move is the server's. */
static wait_reason wait_for(const struct connection *self) {
    if (self->state != CONNECTION_OPEN)
        return self->state == CONNECTION_LINGERING ? WAIT_LINGER : WAIT_UNFINISHED;
    if (self->is_throttled) return WAIT_THROTTLED;
    /* A wave may keep a hello waiting for long. The rest of its handshake has one deadline. */
    if (UNLIKELY(self->protocol == PROTOCOL_TLS_HANDSHAKE))
        return connection_is_queued(self) && !self->tls->ssl ? WAITS : WAIT_UNFINISHED;
    if (self->is_paused || self->has_frame_waiting) return WAITS;
    bool has_part = buffer_size(&self->input) > 0 || websocket_is_in_message(&self->websocket) ||
                    (self->tls && self->tls->is_in_record);
    if (has_part && !self->has_finished) return WAIT_UNFINISHED;
    return is_owed_answers(self) ? WAITS : WAIT_IDLE;
}

static void update_wait(struct transport *transport, struct connection *self) {
    wait_reason reason = wait_for(self);
    if (reason == WAITS) {
        waiter_stop(&self->waiter);
    } else if (self->made_progress || self->waiter.queue != &transport->timeouts[reason]) {
        transport_wait(transport, &self->waiter, &transport->timeouts[reason]);
    }
    self->made_progress = false;
}

static void close_socket(struct transport *transport, struct connection *self) {
    self->state = CONNECTION_CLOSING;
    list_remove(&self->dirty);
    waiter_stop(&self->waiter);
    if (self->protocol == PROTOCOL_TLS_HANDSHAKE) handshake_note_unfinished(transport, self);
    if (self->credit) transport->events->lose(transport, self);
    close_manner manner = self->parting == TYD_PARTED_SLOW ? CLOSE_ABRUPTLY : CLOSE_GENTLY;
    if (self->is_moving) manner = CLOSE_NOTHING;
    if (transport->reactor->ops->close(transport->reactor, &self->socket, manner) == IO_DONE)
        connection_conclude(transport, self);
}

/* To close with input unread is to reset, which can destroy what the peer has yet to read. Returns
 * whether the close must wait. */
static bool linger(struct transport *transport, struct connection *self) {
    if (self->is_moving || self->has_finished || transport->leave_by != TYD_FOREVER) return false;
    if (self->state == CONNECTION_LEAVING) {
        self->state = CONNECTION_LINGERING;
        transport->reactor->ops->finish(transport->reactor, &self->socket);
    }
    return true;
}

void connection_flush(struct transport *transport, struct connection *self) {
    if (self->state == CONNECTION_OPEN) input_resume(transport, self);
    write_output(transport, self);
    if (self->state == CONNECTION_OPEN) part_if_done(transport, self);
    if (UNLIKELY(self->state != CONNECTION_OPEN)) {
        write_output(transport, self);
        if (self->state == CONNECTION_ABORTED || (!is_sending(self) && !linger(transport, self))) {
            close_socket(transport, self);
            return;
        }
    }
    update_reading(transport, self);
    update_wait(transport, self);
    list_remove(&self->dirty);
    if (self->has_just_routed && self->state == CONNECTION_OPEN)
        connection_mark_dirty(transport, self);
}

void connection_conclude(struct transport *transport, struct connection *self) {
    if (!self->is_moving || !transfer_send(transport, self))
        counter_add(&transport->shard->metrics.clients_closed, 1);
    connection_free(transport, self);
}

void connection_free(struct transport *transport, struct connection *self) {
    struct shard *shard = transport->shard;
    buffer_clear(&self->input, &shard->heap);
    buffer_clear(&self->output, &shard->heap);
    buffer_clear(&self->sending, &shard->heap);
    connection_end_handshake(self);
    connection_leave_queue(transport, self);
    connection_free_tls(transport, self->tls);
    websocket_reader_free(self->websocket.reader);
    slot_free(transport->admission, &self->slot);
    counter_subtract(&shard->metrics.clients, 1);
    registry_remove(&transport->connections, self, self->index);
}
