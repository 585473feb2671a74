/* Counts seats, in all and by address. */
#include "net/entrance.h"

#include "base/random.h"
#include "common/error.h"
#include "net/upgrade.h"

typedef enum { COUNT_OF_SEATS, COUNT_OF_SPARES, COUNT_OF_DROPPED, COUNTS } count_kind;

static tyd_duration interval_of(int64_t rate) {
    return rate > 0 ? TYD_SEC(1) / rate : 0;
}

static struct allowance allowance_of(const tyd_limits *limits, int64_t burst) {
    tyd_duration interval = interval_of(limits->client_rate);
    return (struct allowance){limits->address_clients, interval, (burst - 1) * interval,
                              interval_of(limits->address_rate)};
}

tyd_status entrance_open(struct entrance *self, const struct commons *commons,
                         const tyd_limits *given, tyd_error *error) {
    const tyd_limits *limits = &commons->limits;
    pthread_mutex_init(&self->addresses_lock, NULL);
    self->for_others = allowance_of(limits, limits->client_burst);
    self->for_loopback = allowance_of(given, limits->client_burst);
    if (!given->address_clients) {
        int64_t most_seats = MAX((int64_t)self->client_limit * 3 / 4, 1);
        self->for_others.clients = MIN(self->for_others.clients, most_seats);
    }
    for (size_t i = 0; i < commons->first_catalog.module_count; i++)
        self->has_login_gate |= commons->first_catalog.modules[i]->login_gate;
    /* A login's claim may outlast its client by a moment. */
    if (self->has_login_gate && !names_init(&self->accounts, 2 * (size_t)limits->clients))
        return FAIL_NO_MEMORY(error);
    return upgrade_check_pages(&commons->first_catalog, limits, error);
}

void entrance_free(struct entrance *self) {
    sites_free(&self->sites);
    names_free(&self->accounts);
    map_free(&self->addresses);
}

const struct allowance *entrance_allowance(const struct entrance *self, const endpoint *peer) {
    return endpoint_is_loopback(peer) ? &self->for_loopback : &self->for_others;
}

/* One household has a whole /64 of IPv6. */
static uint64_t network_of(const endpoint *peer) {
    uint64_t network = peer->v4.sin_addr.s_addr;
    if (peer->any.sa_family == AF_INET6) memcpy(&network, &peer->v6.sin6_addr, sizeof network);
    return network;
}

_Atomic tyd_time *entrance_address_meter(struct entrance *self, const endpoint *peer) {
    return &self->address_meters[hash_mix(network_of(peer) ^ self->hash_key) % ADDRESS_METERS];
}

static int64_t address_limit(const struct entrance *self, const endpoint *peer) {
    return entrance_allowance(self, peer)->clients;
}

static bool change_count(struct entrance *self, const endpoint *peer, count_kind which,
                         int change) {
    uint32_t kind = (uint32_t)COUNTS * peer->any.sa_family + which;
    uint64_t network = network_of(peer);
    pthread_mutex_lock(&self->addresses_lock);
    int64_t count = map_get(&self->addresses, kind, network) + (int64_t)change;
    bool is_done =
        count <= (which == COUNT_OF_SPARES ? SPARE_SEATS_PER_ADDRESS : address_limit(self, peer));
    if (count == 0) {
        map_remove(&self->addresses, kind, network);
    } else if (is_done) {
        is_done = map_put(&self->addresses, kind, network, (uint32_t)count);
    }
    pthread_mutex_unlock(&self->addresses_lock);
    return is_done;
}

bool entrance_count_dropped(struct entrance *self, const endpoint *peer, int change) {
    return address_limit(self, peer) == 0 || change_count(self, peer, COUNT_OF_DROPPED, change);
}

bool entrance_take_spare_seat(struct entrance *self) {
    if (atomic_load(&self->sessions) == 0) return false;
    if (atomic_fetch_add(&self->spare_seats_taken, 1) < SPARE_SEATS) return true;
    atomic_fetch_sub(&self->spare_seats_taken, 1);
    return false;
}

bool seat_count(struct entrance *self, struct seat *seat) {
    if (address_limit(self, &seat->peer) > 0) {
        seat->is_counted = change_count(self, &seat->peer, COUNT_OF_SEATS, 1);
        if (!seat->is_counted && !seat->is_spare) seat->is_spare = entrance_take_spare_seat(self);
        if (!seat->is_counted && !seat->is_spare) return false;
    }
    seat->is_counted_as_spare =
        seat->is_spare && change_count(self, &seat->peer, COUNT_OF_SPARES, 1);
    return seat->is_counted_as_spare == seat->is_spare;
}

void seat_free(struct entrance *self, struct seat *seat) {
    if (seat->is_counted) change_count(self, &seat->peer, COUNT_OF_SEATS, -1);
    if (seat->is_counted_as_spare) change_count(self, &seat->peer, COUNT_OF_SPARES, -1);
    if (seat->is_spare) atomic_fetch_sub(&self->spare_seats_taken, 1);
    if (seat->is_held) atomic_fetch_add(&self->seats_freed[seat->dealt_to], 1);
    *seat = (struct seat){.peer = seat->peer};
}

static bool lacks_count(const struct entrance *self, const struct seat *seat) {
    return !seat->is_counted && address_limit(self, &seat->peer) > 0;
}

bool seat_can_succeed(const struct entrance *self, const struct seat *seat,
                      const struct seat *former) {
    bool is_same_address = seat->peer.any.sa_family == former->peer.any.sa_family &&
                           network_of(&seat->peer) == network_of(&former->peer);
    return (seat->is_held || former->is_held) &&
           (!lacks_count(self, seat) || (former->is_counted && is_same_address));
}

void seat_succeed(struct entrance *self, struct seat *seat, struct seat *former) {
    if (!seat->is_spare) return;
    if (!seat->is_held) {
        seat->dealt_to = former->dealt_to;
        seat->is_held = true;
        former->is_held = false;
    }
    if (lacks_count(self, seat)) {
        seat->is_counted = former->is_counted;
        former->is_counted = false;
    }
    change_count(self, &seat->peer, COUNT_OF_SPARES, -1);
    seat->is_spare = seat->is_counted_as_spare = false;
    former->is_spare = true;
}
