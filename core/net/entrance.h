/* What all the cores' gateways share: who may come in, and who has. Only cores take its locks, each
 * for one look in a table. */
#pragma once

#include "actor/shard.h"

struct entrance {
    bool expects_proxy;
    bool has_login_gate;
    char **origins;
    size_t origin_count;
    struct names accounts;
    _Atomic uint64_t seats_freed[TYD_CORES_MAX]; /* of those that were dealt to each core */
    int64_t address_limit;                       /* 0 if addresses need no counting */
    pthread_mutex_t addresses_lock;
    map addresses;
};

/* A place under the limits on clients. A connection has it first, and then its client. */
struct seat {
    endpoint peer;
    uint16_t dealt_to;
    bool is_held;
    bool is_counted; /* against its address */
};

/* TYD_INVALID, TYD_NO_MEMORY. Free it either way. */
tyd_status entrance_configure(struct entrance *self, const tyd_runtime_def *def, tyd_error *error);

/* Once the modules are loaded. False if memory runs out. */
bool entrance_open(struct entrance *self, const struct commons *commons);
void entrance_free(struct entrance *self);

bool entrance_allows_origin(const struct entrance *self, tyd_bytes origin);

/* Once its peer is known. False at the limit for that address. */
bool seat_count(struct entrance *self, struct seat *seat);
void seat_free(struct entrance *self, struct seat *seat);
