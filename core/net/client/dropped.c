/* Bounds dropped clients, by number and by memory. Those who keep most give it up first, so that a
 * few can't push out the many. */
#include "net/client/dropped.h"

enum { HEAVY_BYTES = 16 << 10 };

static void count_bytes(struct gateway *gateway, struct session *self, uint32_t bytes) {
    if (bytes == self->counted_bytes) return;
    counter *total = &gateway->shard->metrics.dropped_bytes;
    counter_subtract(total, self->counted_bytes);
    counter_add(total, bytes);
    if (self->counted_bytes > 0) list_remove(&self->keeping);
    if (bytes > 0)
        list_append(bytes > HEAVY_BYTES ? &gateway->heavy_sessions : &gateway->light_sessions,
                    &self->keeping);
    self->counted_bytes = bytes;
}

void dropped_recount(struct gateway *gateway, struct session *session) {
    struct shard *shard = gateway->shard;
    uint64_t share = (uint64_t)shard_limits(shard)->dropped_bytes / shard->shared->core_count;
    count_bytes(gateway, session, session->kept.capacity);
    while (counter_get(&shard->metrics.dropped_bytes) > share) {
        list *sessions = list_is_empty(&gateway->heavy_sessions) ? &gateway->light_sessions
                                                                 : &gateway->heavy_sessions;
        struct session *evicted = CONTAINER_OF(sessions->next, struct session, keeping);
        buffer_clear(&evicted->kept, &shard->heap);
        evicted->first_kept = evicted->sent;
        count_bytes(gateway, evicted, 0);
        gateway_wait(gateway, &evicted->absence, WAIT_EVICTED);
    }
}

bool dropped_add(struct gateway *gateway, struct client *client) {
    metrics *counts = &gateway->shard->metrics;
    if (!admission_count_dropped(gateway->admission, &client->slot.peer, 1)) {
        counter_add(&counts->limit_address_clients, 1);
        return false;
    }
    counter_add(&counts->clients_away, 1);
    client->session->sent_before_absence = client->session->sent;
    gateway_wait(gateway, &client->session->absence, WAIT_AWAY);
    dropped_recount(gateway, client->session);
    return true;
}

void dropped_remove(struct gateway *gateway, struct client *client) {
    admission_count_dropped(gateway->admission, &client->slot.peer, -1);
    counter_subtract(&gateway->shard->metrics.clients_away, 1);
    waiter_stop(&client->session->absence);
    count_bytes(gateway, client->session, 0);
}
