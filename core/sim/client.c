/* The pretend clients of a simulation. */
#include "sim/client.h"

struct tyd_sim_client {
    tyd_sim_client *next;
    heap *heap;
    struct simulated_connection *connection;
    buffer received; /* the frame being read, so that one larger than the window can arrive */
    bool holds_whole_frame;
};

tyd_status tyd_sim_connect(tyd_sim *sim, tyd_sim_client **made) {
    if (!sim || !made) return TYD_INVALID;
    *made = NULL;
    tyd_sim_client *client = calloc(1, sizeof *client);
    if (!client) return TYD_NO_MEMORY;
    client->connection = simulated_connect(&sim->world);
    if (!client->connection) {
        free(client);
        return TYD_NO_MEMORY;
    }
    client->heap = &sim->world.heap;
    client->next = sim->clients;
    *made = sim->clients = client;
    return TYD_OK;
}

void sim_free_clients(tyd_sim *sim) {
    for (tyd_sim_client *client; (client = sim->clients);) {
        sim->clients = client->next;
        buffer_clear(&client->received, client->heap);
        free(client);
    }
}

static tyd_status write_parts(tyd_sim_client *client, tyd_bytes head, tyd_bytes body) {
    if (!client || !body_is_valid(body)) return TYD_INVALID;
    struct simulated_connection *connection = client->connection;
    if (connection->server_has_closed || connection->client_has_finished) return TYD_STOPPED;
    if (head.size + body.size == 0) return TYD_OK;

    char *room = buffer_extend(&connection->to_server, client->heap, head.size + body.size);
    if (!room) return TYD_NO_MEMORY;
    if (head.size > 0) memcpy(room, head.data, head.size);
    if (body.size > 0) memcpy(room + head.size, body.data, body.size);
    simulated_notify(connection);
    return TYD_OK;
}

tyd_status tyd_sim_write(tyd_sim_client *client, tyd_bytes bytes) {
    return write_parts(client, TYD_NO_BODY, bytes);
}

tyd_status tyd_sim_send(tyd_sim_client *client, tyd_frame frame) {
    char header[FRAME_HEADER_SIZE];
    frame_header_write(header, (frame_header){(uint32_t)frame.body.size, frame.opcode, frame.status,
                                              frame.request});
    return write_parts(client, TYD_BODY(header), frame.body);
}

/* Reads from the connection until `size` bytes of the frame are here, if they have come. */
static tyd_status read_up_to(tyd_sim_client *client, size_t size) {
    struct simulated_connection *connection = client->connection;
    tyd_bytes part = buffer_bytes(&connection->to_client);
    part.size = MIN(part.size, size - MIN(size, buffer_size(&client->received)));
    if (!buffer_append(&client->received, client->heap, part)) return TYD_NO_MEMORY;
    buffer_consume(&connection->to_client, client->heap, part.size);
    simulated_notify(connection);
    if (buffer_bytes(&client->received).size >= size) return TYD_OK;
    return connection->server_has_closed ? TYD_STOPPED : TYD_NOT_FOUND;
}

tyd_status tyd_sim_receive(tyd_sim_client *client, tyd_frame *frame) {
    if (!client || !frame) return TYD_INVALID;
    if (client->holds_whole_frame) buffer_clear(&client->received, client->heap);
    client->holds_whole_frame = false;

    TYD_TRY(read_up_to(client, FRAME_HEADER_SIZE));
    frame_header header = frame_header_read(buffer_bytes(&client->received).data);
    TYD_TRY(read_up_to(client, FRAME_HEADER_SIZE + (size_t)header.body_size));

    /* The body moves over the header, so that it is aligned as a handler's is. */
    char *body = client->received.memory;
    memmove(body, body + FRAME_HEADER_SIZE, header.body_size);
    *frame = (tyd_frame){header.opcode, header.status, header.request, {body, header.body_size}};
    client->holds_whole_frame = true;
    return TYD_OK;
}

void tyd_sim_finish(tyd_sim_client *client) {
    if (!client) return;
    client->connection->client_has_finished = true;
    simulated_notify(client->connection);
}

void tyd_sim_disconnect(tyd_sim_client *client) {
    if (client) client->connection->client_has_reset = true;
    tyd_sim_finish(client);
}
