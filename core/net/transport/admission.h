/* What all the cores share: who may come in, and who has. Only cores take its locks, each
 * for one look in a table. */
#pragma once

#include "net/transport/allowed_origins.h"
#include "scheduler/shard.h"

/* Beyond the limits on clients, for connections that may be here to resume one who holds a slot. */
enum { SPARE_SLOTS = 32, SPARE_SLOTS_PER_ADDRESS = 4 };

/* Addresses share these by a keyed hash, so that a debt outlasts the connections that ran it up. */
enum { ADDRESS_METERS = 1 << 16 };

/* What one address may do. Each 0 means no limit. */
struct allowance {
    int64_t clients;
    tyd_duration client_interval; /* between one connection's frames */
    tyd_duration client_lead;     /* how far ahead of that a burst may get */
    tyd_duration address_interval;
};

struct admission {
    struct listeners listeners;
    _Atomic bool has_accounts; /* since some catalog has had a login gate */
    struct allowed_origins origins;
    struct names accounts;
    uint64_t client_limit;
    struct allowance for_others, for_loopback;
    uint64_t hash_key;
    _Atomic uint64_t slots_freed[TYD_CORES_MAX]; /* of those that were dealt to each core */
    _Atomic uint64_t clients;                    /* connected or dropped */
    _Atomic uint64_t sessions;
    _Atomic uint32_t spare_slots_taken;
    pthread_mutex_t addresses_lock;
    map addresses;
    _Atomic tyd_time address_meters[ADDRESS_METERS]; /* until when each has paid */
};

/* A place under the limits on clients. A connection has it first, and then its client, until
 * that has no connection and its frames are handled. */
struct client_slot {
    endpoint peer;
    uint16_t dealt_to;
    uint8_t listener; /* its index */
    bool is_held : 1;
    bool is_counted : 1; /* against its address */
    bool is_spare : 1;   /* it lacks one of those two, so it may only resume */
    bool is_counted_as_spare : 1;
};

/* Once the modules are loaded, and `client_limit` is set. `given` are the limits without their
 * defaults. TYD_LIMIT for a page that is too large, TYD_NO_MEMORY. */
tyd_status admission_open(struct admission *self, const struct runtime_shared *shared,
                          const tyd_limits *given, tyd_error *error);
/* Unless it has them. False if memory runs out. */
bool admission_make_accounts(struct admission *self, const struct runtime_shared *shared);
void admission_free(struct admission *self);

const struct allowance *admission_allowance(const struct admission *self, const endpoint *peer);
_Atomic tyd_time *admission_address_meter(struct admission *self, const endpoint *peer);

/* An address may have as many dropped clients as connected ones. False if it has. */
bool admission_count_dropped(struct admission *self, const endpoint *peer, int change);

/* For a slot with `is_spare`. False if none is left, or no client could resume. */
bool admission_take_spare_slot(struct admission *self);

/* Once its peer is known. At the limit for that address it becomes spare, or this is false. */
bool slot_count(struct admission *self, struct client_slot *slot);
void slot_free(struct admission *self, struct client_slot *slot);

/* For a resume. A spare slot takes what it lacks from the former, which becomes the spare one. It
 * can't if the former has no such place. */
bool slot_can_succeed(const struct admission *self, const struct client_slot *slot,
                      const struct client_slot *former);
void slot_succeed(struct admission *self, struct client_slot *slot, struct client_slot *former);
