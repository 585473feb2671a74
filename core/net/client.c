/* A client's connection: opening, writing, pausing, timing out and closing. */
#include "net/client.h"

#include "base/clock.h"
#include "net/input.h"
#include "net/routes.h"

void client_adopt(struct gateway *gateway, int fd) {
    metrics *figures = &gateway->shard->metrics;
    struct reactor *reactor = gateway->reactor;
    uint32_t index;
    bool has_index =
        registry_can_reuse(&gateway->clients) || gateway->clients.highest + 1 < ADDRESS_INDEXES;
    struct client *client = has_index ? registry_add(&gateway->clients, &index) : NULL;
    if (client) {
        *client =
            (struct client){.generation = client->generation, .index = index, .socket.fd = fd};
        list_init(&client->dirty);
        list_init(&client->waiting);
    }
    counter_add(&figures->clients_accepted, 1);
    if (client && reactor->ops->attach(reactor, &client->socket)) {
        counter_add(&figures->clients, 1);
        client_mark_dirty(gateway, client);
        return;
    }
    if (client) registry_remove(&gateway->clients, client, index);
    reactor->ops->discard(reactor, fd);
    counter_add(&figures->clients_closed, 1);
    counter_add(&gateway->shard->clients_released, 1);
}

void client_doom(struct gateway *gateway, struct client *client, counter *reason) {
    if (client->state != CLIENT_OPEN) return;
    if (reason) counter_add(reason, 1);
    client->state = CLIENT_DOOMED;
    client_mark_dirty(gateway, client);
}

void client_queue(struct gateway *gateway, struct client *client, frame_header header,
                  const void *body) {
    struct shard *shard = gateway->shard;
    size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
    size_t unsent = buffer_size(&client->output) + client->socket.unsent.size;
    bool is_over = unsent + size > (size_t)shard_limits(shard)->output_bytes;
    char *room = is_over ? NULL : buffer_extend(&client->output, &shard->heap, size);
    if (UNLIKELY(!room)) {
        client->is_abrupt = true;
        client_doom(gateway, client, is_over ? &shard->metrics.limit_output_bytes : NULL);
        return;
    }
    frame_header_write(room, header);
    if (header.body_size > 0) memcpy(room + FRAME_HEADER_SIZE, body, header.body_size);
    counter_add(&shard->metrics.frames_sent, 1);
    client_mark_dirty(gateway, client);
}

static void write_output(struct gateway *gateway, struct client *client) {
    if (buffer_size(&client->output) == 0 || buffer_size(&client->sending) > 0) return;
    client->sending = client->output;
    client->output = (buffer){0};
    client->socket.unsent = buffer_bytes(&client->sending);
    gateway->has_written = true;
    counter_add(&gateway->shard->metrics.writes, 1);
    counter_add(&gateway->shard->metrics.bytes_sent, client->socket.unsent.size);

    io_result result = gateway->reactor->ops->send(gateway->reactor, &client->socket);
    if (result == IO_DONE) buffer_clear(&client->sending, &gateway->shard->heap);
    if (result == IO_FAILED) client_doom(gateway, client, NULL);
}

static bool is_owed_answers(const struct client *client) {
    return client->open_requests > 0 || client->credit_used > 0 || client->has_frame_waiting;
}

static bool is_done(const struct gateway *gateway, const struct client *client) {
    if (buffer_size(&client->sending) > 0) return false;
    return gateway->leave_by != TYD_FOREVER || (client->has_finished && !is_owed_answers(client));
}

static void update_reading(struct gateway *gateway, struct client *client) {
    counter *limit = input_limit_reached(gateway, client);
    if (limit && !client->is_paused) counter_add(limit, 1);
    client->is_paused = limit != NULL;
    bool should_read = !client->is_paused && !client->has_finished;
    if (should_read != client->socket.is_reading) {
        gateway->reactor->ops->read(gateway->reactor, &client->socket, should_read);
    }
}

/* The clock that the client is on, if the next move is its own. */
static struct patience *patience_for(struct gateway *gateway, const struct client *client) {
    if (client->is_paused || client->has_frame_waiting) return NULL;
    if (buffer_size(&client->input) > 0 && !client->has_finished) return &gateway->unfinished;
    return is_owed_answers(client) ? NULL : &gateway->idle;
}

static void update_patience(struct gateway *gateway, struct client *client) {
    struct patience *patience = patience_for(gateway, client);
    if (patience == client->patience && !client->made_progress) return;
    client->made_progress = false;
    client->patience = patience;
    list_remove(&client->waiting);
    if (!patience) return;

    list_append(&patience->clients, &client->waiting);
    client->waiting_since = shard_now(gateway->shard);
    tyd_time deadline = time_after(client->waiting_since, patience->timeout);
    gateway->next_check = MIN(gateway->next_check, deadline);
}

static void close_socket(struct gateway *gateway, struct client *client) {
    client->state = CLIENT_CLOSING;
    list_remove(&client->dirty);
    list_remove(&client->waiting);
    routes_forget(gateway, client);
    struct reactor *reactor = gateway->reactor;
    if (reactor->ops->close(reactor, &client->socket, client->is_abrupt) == IO_DONE) {
        client_free(gateway, client);
    }
}

void client_flush(struct gateway *gateway, struct client *client) {
    if (client->state == CLIENT_OPEN) input_resume(gateway, client);
    if (client->state == CLIENT_OPEN) write_output(gateway, client);
    if (client->state != CLIENT_OPEN || is_done(gateway, client)) {
        close_socket(gateway, client);
        return;
    }
    update_reading(gateway, client);
    update_patience(gateway, client);
    list_remove(&client->dirty);
    if (client->has_just_routed) client_mark_dirty(gateway, client);
}

void client_free(struct gateway *gateway, struct client *client) {
    struct shard *shard = gateway->shard;
    buffer_clear(&client->input, &shard->heap);
    buffer_clear(&client->output, &shard->heap);
    buffer_clear(&client->sending, &shard->heap);
    free(client->actors);
    counter_subtract(&shard->metrics.clients, 1);
    counter_add(&shard->metrics.clients_closed, 1);
    client->state = CLIENT_GONE;
    client_return_credit(gateway, client, 0);
}

void client_return_credit(struct gateway *gateway, struct client *client, uint32_t credit) {
    client->credit_used -= credit;
    if (LIKELY(client->state != CLIENT_GONE) || client->credit_used > 0) return;
    registry_remove(&gateway->clients, client, client->index);
    counter_add(&gateway->shard->clients_released, 1);
}
