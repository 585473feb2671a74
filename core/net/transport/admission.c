/* Counts slots, in all and by address. */
#include "net/transport/admission.h"

#include "common/error.h"
#include "net/transport/upgrade.h"

typedef enum { COUNT_OF_SLOTS, COUNT_OF_SPARES, COUNT_OF_DROPPED, COUNTS } count_kind;

static tyd_duration interval_of(int64_t rate) {
    return rate > 0 ? TYD_SEC(1) / rate : 0;
}

static struct allowance allowance_of(const tyd_limits *limits, int64_t burst) {
    tyd_duration interval = interval_of(limits->client_rate);
    return (struct allowance){limits->address_clients, interval, (burst - 1) * interval,
                              interval_of(limits->address_rate)};
}

bool admission_make_accounts(struct admission *self, const struct runtime_shared *shared) {
    /* A login's claim may outlast its client by a moment. */
    int64_t most = shared->cluster ? shared->limits.accounts : 2 * shared->limits.clients;
    if (!self->has_accounts && names_init(&self->accounts, (size_t)most)) self->has_accounts = true;
    return self->has_accounts;
}

tyd_status admission_open(struct admission *self, const struct runtime_shared *shared,
                          const tyd_limits *given, tyd_error *error) {
    const tyd_limits *limits = &shared->limits;
    pthread_mutex_init(&self->addresses_lock, NULL);
    self->for_others = allowance_of(limits, limits->client_burst);
    self->for_loopback = allowance_of(given, limits->client_burst);
    if (!given->address_clients) {
        int64_t most_slots = MAX((int64_t)self->client_limit * 3 / 4, 1);
        self->for_others.clients = MIN(self->for_others.clients, most_slots);
    }
    if (shared->first_catalog.has_login_gate && !admission_make_accounts(self, shared))
        return FAIL_NO_MEMORY(error);
    return upgrade_check_pages(&shared->first_catalog, limits, error);
}

void admission_free(struct admission *self) {
    listeners_free(&self->listeners);
    origins_free(&self->origins);
    names_free(&self->accounts);
    map_free(&self->addresses);
}

const struct allowance *admission_allowance(const struct admission *self, const endpoint *peer) {
    return endpoint_is_loopback(peer) ? &self->for_loopback : &self->for_others;
}

_Atomic tyd_time *admission_address_meter(struct admission *self, const endpoint *peer) {
    return &self->address_meters[hash_mix(endpoint_network(peer) ^ self->hash_key) %
                                 ADDRESS_METERS];
}

static int64_t address_limit(const struct admission *self, const endpoint *peer) {
    return admission_allowance(self, peer)->clients;
}

static bool change_count(struct admission *self, const endpoint *peer, count_kind which,
                         int change) {
    uint32_t kind = (uint32_t)COUNTS * peer->any.sa_family + which;
    uint64_t network = endpoint_network(peer);
    pthread_mutex_lock(&self->addresses_lock);
    int64_t count = map_get(&self->addresses, kind, network) + (int64_t)change;
    bool is_done =
        count <= (which == COUNT_OF_SPARES ? SPARE_SLOTS_PER_ADDRESS : address_limit(self, peer));
    if (count == 0) {
        map_remove(&self->addresses, kind, network);
    } else if (is_done) {
        is_done = map_put(&self->addresses, kind, network, (uint32_t)count);
    }
    pthread_mutex_unlock(&self->addresses_lock);
    return is_done;
}

bool admission_count_dropped(struct admission *self, const endpoint *peer, int change) {
    return address_limit(self, peer) == 0 || change_count(self, peer, COUNT_OF_DROPPED, change);
}

bool admission_take_spare_slot(struct admission *self) {
    if (atomic_load(&self->sessions) == 0) return false;
    if (atomic_fetch_add(&self->spare_slots_taken, 1) < SPARE_SLOTS) return true;
    atomic_fetch_sub(&self->spare_slots_taken, 1);
    return false;
}

bool slot_count(struct admission *self, struct client_slot *slot) {
    if (address_limit(self, &slot->peer) > 0) {
        slot->is_counted = change_count(self, &slot->peer, COUNT_OF_SLOTS, 1);
        if (!slot->is_counted && !slot->is_spare) slot->is_spare = admission_take_spare_slot(self);
        if (!slot->is_counted && !slot->is_spare) return false;
    }
    slot->is_counted_as_spare =
        slot->is_spare && change_count(self, &slot->peer, COUNT_OF_SPARES, 1);
    return slot->is_counted_as_spare == slot->is_spare;
}

void slot_free(struct admission *self, struct client_slot *slot) {
    if (slot->is_counted) change_count(self, &slot->peer, COUNT_OF_SLOTS, -1);
    if (slot->is_counted_as_spare) change_count(self, &slot->peer, COUNT_OF_SPARES, -1);
    if (slot->is_spare) atomic_fetch_sub(&self->spare_slots_taken, 1);
    if (slot->is_held) atomic_fetch_add(&self->slots_freed[slot->dealt_to], 1);
    *slot = (struct client_slot){.peer = slot->peer, .listener = slot->listener};
}

static bool lacks_count(const struct admission *self, const struct client_slot *slot) {
    return !slot->is_counted && address_limit(self, &slot->peer) > 0;
}

bool slot_can_succeed(const struct admission *self, const struct client_slot *slot,
                      const struct client_slot *former) {
    bool is_same_address = slot->peer.any.sa_family == former->peer.any.sa_family &&
                           endpoint_network(&slot->peer) == endpoint_network(&former->peer);
    return (slot->is_held || former->is_held) &&
           (!lacks_count(self, slot) || (former->is_counted && is_same_address));
}

void slot_succeed(struct admission *self, struct client_slot *slot, struct client_slot *former) {
    if (!slot->is_spare) return;
    if (!slot->is_held) {
        slot->dealt_to = former->dealt_to;
        slot->is_held = true;
        former->is_held = false;
    }
    if (lacks_count(self, slot)) {
        slot->is_counted = former->is_counted;
        former->is_counted = false;
    }
    change_count(self, &slot->peer, COUNT_OF_SPARES, -1);
    slot->is_spare = slot->is_counted_as_spare = false;
    former->is_spare = true;
}
