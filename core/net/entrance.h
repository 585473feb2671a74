/* What all the cores' gateways share: who may come in, and who has. Only cores take its locks, each
 * for one look in a table. */
#pragma once

#include "actor/shard.h"

/* Beyond the limits on clients, for connections that may be here to resume one who holds a seat. */
enum { SPARE_SEATS = 32, SPARE_SEATS_PER_ADDRESS = 4 };

struct entrance {
    bool expects_proxy;
    bool has_login_gate;
    char **origins;
    size_t origin_count;
    struct names accounts;
    _Atomic uint64_t seats_freed[TYD_CORES_MAX]; /* of those that were dealt to each core */
    _Atomic uint64_t sessions;
    _Atomic uint32_t spare_seats_taken;
    int64_t address_limit; /* 0 if addresses need no counting */
    pthread_mutex_t addresses_lock;
    map addresses;
};

/* A place under the limits on clients. A connection has it first, and then its client. */
struct seat {
    endpoint peer;
    uint16_t dealt_to;
    bool is_held : 1;
    bool is_counted : 1; /* against its address */
    bool is_spare : 1;   /* it lacks one of those two, so it may only resume */
    bool is_counted_as_spare : 1;
};

/* TYD_INVALID, TYD_NO_MEMORY. Free it either way. */
tyd_status entrance_configure(struct entrance *self, const tyd_runtime_def *def, tyd_error *error);

/* Once the modules are loaded. TYD_LIMIT for a page that is too large, TYD_NO_MEMORY. */
tyd_status entrance_open(struct entrance *self, const struct commons *commons, tyd_error *error);
void entrance_free(struct entrance *self);

bool entrance_allows_origin(const struct entrance *self, tyd_bytes origin);

/* For a seat with `is_spare`. False if none is left, or no client could resume. */
bool entrance_take_spare_seat(struct entrance *self);

/* Once its peer is known. At the limit for that address it becomes spare, or this is false. */
bool seat_count(struct entrance *self, struct seat *seat);
void seat_free(struct entrance *self, struct seat *seat);

/* For a resume. A spare seat takes what it lacks from the former, which becomes the spare one. It
 * can't if it lacks a place at another address. */
bool seat_can_succeed(const struct seat *seat, const struct seat *former);
void seat_succeed(struct entrance *self, struct seat *seat, struct seat *former);
