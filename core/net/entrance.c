/* Checks origins, and counts seats. */
#include "net/entrance.h"

#include <strings.h>

#include "common/error.h"

enum { ORIGINS_MAX = 1024 };

tyd_status entrance_configure(struct entrance *self, const tyd_runtime_def *def, tyd_error *error) {
    self->expects_proxy = def->proxy_protocol;
    if (def->origins.count > ORIGINS_MAX || (def->origins.count > 0 && !def->origins.items))
        return FAIL(error, TYD_INVALID, "give up to %d origins, with TYD_LIST", ORIGINS_MAX);
    self->origins = calloc(def->origins.count + 1, sizeof *self->origins);
    if (!self->origins) return FAIL_NO_MEMORY(error);
    for (; self->origin_count < def->origins.count; self->origin_count++) {
        const char *given = def->origins.items[self->origin_count], *text = given ? given : "";
        if (origin_check(text, error) != TYD_OK) return TYD_INVALID;
        if (!(self->origins[self->origin_count] = strdup(text))) return FAIL_NO_MEMORY(error);
    }
    return TYD_OK;
}

bool entrance_open(struct entrance *self, const struct commons *commons) {
    const tyd_limits *limits = &commons->limits;
    pthread_mutex_init(&self->addresses_lock, NULL);
    self->address_limit = limits->address_clients < limits->clients ? limits->address_clients : 0;
    for (size_t i = 0; i < commons->first_catalog.module_count; i++)
        self->has_login_gate |= commons->first_catalog.modules[i]->login_gate;
    /* A login's claim may outlast its client by a moment. */
    return !self->has_login_gate || names_init(&self->accounts, 2 * (size_t)limits->clients);
}

void entrance_free(struct entrance *self) {
    for (size_t i = 0; i < self->origin_count; i++) free(self->origins[i]);
    free(self->origins);
    names_free(&self->accounts);
    map_free(&self->addresses);
}

bool entrance_allows_origin(const struct entrance *self, tyd_bytes origin) {
    for (size_t i = 0; i < self->origin_count; i++) {
        const char *allowed = self->origins[i];
        if (strlen(allowed) == origin.size && strncasecmp(allowed, origin.data, origin.size) == 0)
            return true;
    }
    return self->origin_count == 0;
}

/* One household has a whole /64 of IPv6. */
static uint64_t network_of(const endpoint *peer) {
    uint64_t network = peer->v4.sin_addr.s_addr;
    if (peer->any.sa_family == AF_INET6) memcpy(&network, &peer->v6.sin6_addr, sizeof network);
    return network;
}

static bool change_count(struct entrance *self, const endpoint *peer, int change) {
    pthread_mutex_lock(&self->addresses_lock);
    int64_t count =
        map_get(&self->addresses, peer->any.sa_family, network_of(peer)) + (int64_t)change;
    bool is_done = count <= self->address_limit;
    if (count == 0) {
        map_remove(&self->addresses, peer->any.sa_family, network_of(peer));
    } else if (is_done) {
        is_done = map_put(&self->addresses, peer->any.sa_family, network_of(peer), (uint32_t)count);
    }
    pthread_mutex_unlock(&self->addresses_lock);
    return is_done;
}

bool seat_count(struct entrance *self, struct seat *seat) {
    if (self->address_limit == 0) return true;
    seat->is_counted = change_count(self, &seat->peer, 1);
    return seat->is_counted;
}

void seat_free(struct entrance *self, struct seat *seat) {
    if (seat->is_counted) change_count(self, &seat->peer, -1);
    if (seat->is_held) atomic_fetch_add(&self->seats_freed[seat->dealt_to], 1);
    seat->is_counted = seat->is_held = false;
}
