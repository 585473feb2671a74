/* Holds a connection to its own rate, and to its address's. A frame is paid for after it is taken,
 * in time that must pass before the next, so the connections of a busy address take turns. */
#pragma once

#include "net/transport/admission.h"

/* To an address, this many bytes cost what a frame does. */
enum { METER_BYTES = 1024 };

/* And a new connection costs this many frames. */
enum { METER_CONNECTION = 20, METER_TLS_CONNECTION = 100 };

/* Zero sets no limit. */
struct meter {
    const struct allowance *allowance; /* or NULL */
    _Atomic tyd_time *address;
    tyd_time paid_until;
    tyd_time held_until;
};

/* Charges for a new connection. False if its address is too far in debt to have one. */
bool meter_start(struct meter *self, struct admission *admission, const endpoint *peer,
                 size_t frames, tyd_time now);

void meter_charge_frame(struct meter *self, tyd_time now);
void meter_charge_address(struct meter *self, size_t frames, tyd_time now);

/* For one that is held. */
static inline bool meter_blames_address(const struct meter *self) {
    return self->held_until > self->paid_until - self->allowance->client_lead;
}
