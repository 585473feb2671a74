/* A connection: opening, writing, pausing, timing out and closing. */
#include "net/transport/connection.h"

#include "net/client/client.h"
#include "net/transport/connection_transfer.h"
#include "net/transport/input.h"

struct connection *connection_create(struct gateway *gateway, int fd, struct client_slot slot) {
    struct reactor *reactor = gateway->reactor;
    uint32_t index;
    struct connection *self = registry_add(&gateway->connections, &index);
    if (self) {
        *self = (struct connection){self->generation, index, .socket.fd = fd, .slot = slot};
        list_init(&self->dirty);
    }
    if (self && reactor->ops->attach(reactor, &self->socket)) {
        counter_add(&gateway->shard->metrics.clients, 1);
        connection_mark_dirty(gateway, self);
        return self;
    }
    if (self) registry_remove(&gateway->connections, self, index);
    reactor->ops->discard(reactor, fd);
    counter_add(&gateway->shard->metrics.clients_closed, 1);
    slot_free(gateway->admission, &slot);
    return NULL;
}

void connection_end_handshake(struct connection *self) {
    if (self->deadline) waiter_stop(&self->deadline->waiter);
    free(self->deadline);
    self->deadline = NULL;
}

void connection_leave(struct gateway *gateway, struct connection *self, tyd_parting parting) {
    if (self->transport == TRANSPORT_WEBSOCKET && !self->is_moving)
        websocket_close(gateway, self, parting);
    if (self->state != CONNECTION_OPEN) return;
    self->state = CONNECTION_LEAVING;
    self->parting = parting;
    connection_mark_dirty(gateway, self);
}

void connection_disconnect(struct gateway *gateway, struct connection *self, tyd_parting parting) {
    if (self->client) client_end(gateway, self->client, parting, TYD_OK);
    connection_leave(gateway, self, parting);
}

NOINLINE void connection_abort(struct gateway *gateway, struct connection *self,
                               tyd_parting parting) {
    if (self->state >= CONNECTION_ABORTED) return;
    self->state = CONNECTION_ABORTED;
    self->parting = parting;
    self->is_moving = false;
    connection_mark_dirty(gateway, self);
}

static bool is_sending(const struct connection *self) {
    return buffer_size(&self->sending) > 0;
}

static void write_output(struct gateway *gateway, struct connection *self) {
    if (buffer_size(&self->output) == 0 || is_sending(self) || self->state == CONNECTION_ABORTED)
        return;
    self->sending = self->output;
    self->output = (buffer){0};
    self->socket.unsent = buffer_bytes(&self->sending);
    gateway->has_written = true;
    counter_add(&gateway->shard->metrics.writes, 1);
    counter_add(&gateway->shard->metrics.bytes_sent, self->socket.unsent.size);

    io_result result = gateway->reactor->ops->send(gateway->reactor, &self->socket);
    if (result == IO_DONE) buffer_clear(&self->sending, &gateway->shard->heap);
    if (result == IO_FAILED) connection_abort(gateway, self, TYD_PARTED_LOST);
}

static bool is_owed_answers(const struct connection *self) {
    const struct client *client = self->client;
    return self->has_frame_waiting ||
           (client && (client->open_requests > 0 || client->credit_used > 0));
}

/* A WebSocket's close waits only for the frames before it, as nobody would read their answers. */
static void part_if_done(struct gateway *gateway, struct connection *self) {
    if (UNLIKELY(gateway->leave_by != TYD_FOREVER)) {
        connection_disconnect(gateway, self, TYD_PARTED_SHUTDOWN);
    } else if (UNLIKELY(websocket_is_broken(&self->websocket))) {
        connection_disconnect(gateway, self, TYD_PARTED_BAD_INPUT);
    } else if (UNLIKELY(self->websocket.has_heard_close)) {
        if (!input_has_whole_frame(self))
            connection_disconnect(gateway, self, TYD_PARTED_BY_CHOICE);
    } else if (UNLIKELY(self->has_finished) && !is_sending(self) && !is_owed_answers(self)) {
        bool owed_a_farewell =
            self->transport == TRANSPORT_WEBSOCKET || (self->client && self->client->session);
        connection_abort(gateway, self, owed_a_farewell ? TYD_PARTED_LOST : TYD_PARTED_BY_CHOICE);
    }
}

static void update_reading(struct gateway *gateway, struct connection *self) {
    counter *limit = self->state == CONNECTION_OPEN ? input_limit_reached(gateway, self) : NULL;
    if (limit && !self->is_paused) counter_add(limit, 1);
    self->is_paused = limit != NULL;
    bool should_read = !self->is_paused && !self->has_finished && !self->is_moving;
    if (should_read != self->socket.is_reading) {
        gateway->reactor->ops->read(gateway->reactor, &self->socket, should_read);
    }
}

/* WAITS if the next move is the server's. */
static wait_reason wait_for(const struct connection *self) {
    if (self->state != CONNECTION_OPEN)
        return self->state == CONNECTION_LINGERING ? WAIT_LINGER : WAIT_UNFINISHED;
    if (self->is_throttled) return WAIT_THROTTLED;
    if (self->is_paused || self->has_frame_waiting) return WAITS;
    bool has_part = buffer_size(&self->input) > 0 || websocket_is_in_message(&self->websocket);
    if (has_part && !self->has_finished) return WAIT_UNFINISHED;
    return is_owed_answers(self) ? WAITS : WAIT_IDLE;
}

static void update_wait(struct gateway *gateway, struct connection *self) {
    wait_reason reason = wait_for(self);
    if (reason == WAITS) {
        waiter_stop(&self->waiter);
    } else if (self->made_progress || self->waiter.queue != &gateway->timeouts[reason]) {
        gateway_wait(gateway, &self->waiter, reason);
    }
    self->made_progress = false;
}

static void close_socket(struct gateway *gateway, struct connection *self) {
    self->state = CONNECTION_CLOSING;
    list_remove(&self->dirty);
    waiter_stop(&self->waiter);
    if (self->client) client_lose_connection(gateway, self->client);
    close_manner manner = self->parting == TYD_PARTED_SLOW ? CLOSE_ABRUPTLY : CLOSE_GENTLY;
    if (self->is_moving) manner = CLOSE_NOTHING;
    if (gateway->reactor->ops->close(gateway->reactor, &self->socket, manner) == IO_DONE)
        connection_conclude(gateway, self);
}

/* To close with input unread is to reset, which can destroy what the peer has yet to read. Returns
 * whether the close must wait. */
static bool linger(struct gateway *gateway, struct connection *self) {
    if (self->is_moving || self->has_finished || gateway->leave_by != TYD_FOREVER) return false;
    if (self->state == CONNECTION_LEAVING) {
        self->state = CONNECTION_LINGERING;
        gateway->reactor->ops->finish(gateway->reactor, &self->socket);
    }
    return true;
}

void connection_flush(struct gateway *gateway, struct connection *self) {
    if (self->state == CONNECTION_OPEN) input_resume(gateway, self);
    write_output(gateway, self);
    if (self->state == CONNECTION_OPEN) part_if_done(gateway, self);
    if (UNLIKELY(self->state != CONNECTION_OPEN)) {
        write_output(gateway, self);
        if (self->state == CONNECTION_ABORTED || (!is_sending(self) && !linger(gateway, self))) {
            close_socket(gateway, self);
            return;
        }
    }
    update_reading(gateway, self);
    update_wait(gateway, self);
    list_remove(&self->dirty);
    if (self->has_just_routed && self->state == CONNECTION_OPEN)
        connection_mark_dirty(gateway, self);
}

void connection_conclude(struct gateway *gateway, struct connection *self) {
    if (!self->is_moving || !transfer_send(gateway, self))
        counter_add(&gateway->shard->metrics.clients_closed, 1);
    connection_free(gateway, self);
}

void connection_free(struct gateway *gateway, struct connection *self) {
    struct shard *shard = gateway->shard;
    buffer_clear(&self->input, &shard->heap);
    buffer_clear(&self->output, &shard->heap);
    buffer_clear(&self->sending, &shard->heap);
    connection_end_handshake(self);
    websocket_reader_free(self->websocket.reader);
    slot_free(gateway->admission, &self->slot);
    counter_subtract(&shard->metrics.clients, 1);
    registry_remove(&gateway->connections, self, self->index);
}
