/* Charges connections and their addresses. */
#include "net/transport/meter.h"

#define ADDRESS_LEAD TYD_SEC(1)
#define ADDRESS_DEBT_MAX TYD_SEC(2)

bool meter_start(struct meter *self, struct admission *admission, const endpoint *peer,
                 size_t frames, tyd_time now) {
    const struct allowance *allowance = admission_allowance(admission, peer);
    if (allowance->client_interval == 0 && allowance->address_interval == 0) return true;
    *self = (struct meter){allowance, .address = admission_address_meter(admission, peer)};
    if (allowance->address_interval > 0 &&
        atomic_load(self->address) - ADDRESS_LEAD - ADDRESS_DEBT_MAX > now)
        return false;
    meter_charge_address(self, frames, now);
    return true;
}

void meter_charge_address(struct meter *self, size_t frames, tyd_time now) {
    tyd_duration cost =
        self->allowance ? (tyd_duration)frames * self->allowance->address_interval : 0;
    if (cost == 0) return;
    tyd_time before = atomic_load_explicit(self->address, memory_order_relaxed), after;
    do {
        after = MAX(before, now) + cost;
    } while (!atomic_compare_exchange_weak(self->address, &before, after));
    self->held_until = MAX(self->held_until, after - ADDRESS_LEAD);
}

void meter_charge_frame(struct meter *self, tyd_time now) {
    self->paid_until = MAX(self->paid_until, now) + self->allowance->client_interval;
    self->held_until = MAX(self->held_until, self->paid_until - self->allowance->client_lead);
    meter_charge_address(self, 1, now);
}
