/* Cuts a client's bytes into frames, as fast as its credit allows. */
#include "net/input.h"

#include "net/routes.h"

static counter *credit_limit_reached(struct shard *shard, const struct client *client) {
    const tyd_limits *limits = shard_limits(shard);
    if (client->credit_used >= limits->input_bytes) return &shard->metrics.limit_input_bytes;
    if (client->open_requests >= limits->client_requests)
        return &shard->metrics.limit_client_requests;
    return NULL;
}

counter *input_limit_reached(struct gateway *gateway, const struct client *client) {
    struct shard *shard = gateway->shard;
    if (gateway->ignores_input) return NULL;
    if (client->has_frame_waiting &&
        buffer_size(&client->input) >= (size_t)shard_limits(shard)->input_bytes) {
        return &shard->metrics.limit_input_bytes;
    }
    return credit_limit_reached(shard, client);
}

/* Routes the whole frames at the start of `bytes`, and returns their size. */
static size_t take_frames(struct gateway *gateway, struct client *client, tyd_bytes bytes) {
    struct shard *shard = gateway->shard;
    size_t taken = 0;
    client->has_frame_waiting = false;
    while (bytes.size - taken >= FRAME_HEADER_SIZE && client->state == CLIENT_OPEN) {
        const char *frame = (const char *)bytes.data + taken;
        frame_header header = frame_header_read(frame);
        if (UNLIKELY(header.body_size > shard_limits(shard)->frame_bytes)) {
            client_doom(gateway, client, &shard->metrics.limit_frame_bytes);
            break;
        }
        size_t size = FRAME_HEADER_SIZE + (size_t)header.body_size;
        if (bytes.size - taken < size || credit_limit_reached(shard, client)) break;
        if (!routes_take_frame(gateway, client, header, frame + FRAME_HEADER_SIZE)) {
            client->has_frame_waiting = true;
            break;
        }
        taken += size;
        client->made_progress = true;
        counter_add(&shard->metrics.frames_received, 1);
    }
    return taken;
}

static void take_buffered(struct gateway *gateway, struct client *client) {
    size_t taken = take_frames(gateway, client, buffer_bytes(&client->input));
    buffer_consume(&client->input, &gateway->shard->heap, taken);
}

void input_receive(struct gateway *gateway, struct client *client, tyd_bytes bytes) {
    struct shard *shard = gateway->shard;
    counter_add(&shard->metrics.bytes_received, bytes.size);
    if (client->state != CLIENT_OPEN) return;
    client_mark_dirty(gateway, client);
    if (bytes.size == 0) client->has_finished = true;
    if (bytes.size == 0 || gateway->ignores_input) return;

    /* Usually nothing is left over, and frames go straight from the reactor's buffer. */
    bool had_leftovers = buffer_size(&client->input) > 0;
    size_t taken = had_leftovers ? 0 : take_frames(gateway, client, bytes);
    tyd_bytes rest = {(const char *)bytes.data + taken, bytes.size - taken};
    if (client->state == CLIENT_OPEN && !buffer_append(&client->input, &shard->heap, rest)) {
        client_doom(gateway, client, NULL);
    }
    if (had_leftovers) take_buffered(gateway, client);
}

void input_resume(struct gateway *gateway, struct client *client) {
    client->has_just_routed = false;
    if (gateway->ignores_input) {
        buffer_clear(&client->input, &gateway->shard->heap);
        client->has_frame_waiting = false;
    } else if (buffer_size(&client->input) > 0) {
        take_buffered(gateway, client);
    }
}
