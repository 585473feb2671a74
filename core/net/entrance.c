/* Checks origins, and counts seats. */
#include "net/entrance.h"

#include <strings.h>

#include "common/error.h"
#include "net/upgrade.h"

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

tyd_status entrance_open(struct entrance *self, const struct commons *commons, tyd_error *error) {
    const tyd_limits *limits = &commons->limits;
    pthread_mutex_init(&self->addresses_lock, NULL);
    self->address_limit = limits->address_clients < limits->clients ? limits->address_clients : 0;
    for (size_t i = 0; i < commons->first_catalog.module_count; i++)
        self->has_login_gate |= commons->first_catalog.modules[i]->login_gate;
    /* A login's claim may outlast its client by a moment. */
    if (self->has_login_gate && !names_init(&self->accounts, 2 * (size_t)limits->clients))
        return FAIL_NO_MEMORY(error);
    return upgrade_check_pages(&commons->first_catalog, limits, error);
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

static bool change_count(struct entrance *self, const endpoint *peer, bool of_spares, int change) {
    uint32_t kind = 2U * peer->any.sa_family + of_spares;
    uint64_t network = network_of(peer);
    pthread_mutex_lock(&self->addresses_lock);
    int64_t count = map_get(&self->addresses, kind, network) + (int64_t)change;
    bool is_done = count <= (of_spares ? SPARE_SEATS_PER_ADDRESS : self->address_limit);
    if (count == 0) {
        map_remove(&self->addresses, kind, network);
    } else if (is_done) {
        is_done = map_put(&self->addresses, kind, network, (uint32_t)count);
    }
    pthread_mutex_unlock(&self->addresses_lock);
    return is_done;
}

bool entrance_take_spare_seat(struct entrance *self) {
    if (atomic_load(&self->sessions) == 0) return false;
    if (atomic_fetch_add(&self->spare_seats_taken, 1) < SPARE_SEATS) return true;
    atomic_fetch_sub(&self->spare_seats_taken, 1);
    return false;
}

bool seat_count(struct entrance *self, struct seat *seat) {
    if (self->address_limit > 0) {
        seat->is_counted = change_count(self, &seat->peer, false, 1);
        if (!seat->is_counted && !seat->is_spare) seat->is_spare = entrance_take_spare_seat(self);
        if (!seat->is_counted && !seat->is_spare) return false;
    }
    seat->is_counted_as_spare = seat->is_spare && change_count(self, &seat->peer, true, 1);
    return seat->is_counted_as_spare == seat->is_spare;
}

void seat_free(struct entrance *self, struct seat *seat) {
    if (seat->is_counted) change_count(self, &seat->peer, false, -1);
    if (seat->is_counted_as_spare) change_count(self, &seat->peer, true, -1);
    if (seat->is_spare) atomic_fetch_sub(&self->spare_seats_taken, 1);
    if (seat->is_held) atomic_fetch_add(&self->seats_freed[seat->dealt_to], 1);
    *seat = (struct seat){.peer = seat->peer};
}

bool seat_can_succeed(const struct seat *seat, const struct seat *former) {
    return seat->is_counted || !former->is_counted ||
           (seat->peer.any.sa_family == former->peer.any.sa_family &&
            network_of(&seat->peer) == network_of(&former->peer));
}

void seat_succeed(struct entrance *self, struct seat *seat, struct seat *former) {
    if (!seat->is_spare) return;
    if (!seat->is_held) {
        seat->dealt_to = former->dealt_to;
        seat->is_held = true;
        former->is_held = false;
    }
    if (!seat->is_counted) {
        seat->is_counted = former->is_counted;
        former->is_counted = false;
    }
    change_count(self, &seat->peer, true, -1);
    seat->is_spare = seat->is_counted_as_spare = false;
    former->is_spare = true;
}
