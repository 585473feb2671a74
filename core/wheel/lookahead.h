/* Brings what will fire soon into the cache. While a chunk fires, it fetches the owners of the
 * next, and the timers of the one after. It does so in short bursts: a lone prefetch waits for its
 * page to be looked up, and much of a long burst is dropped. */
#pragma once

#include "wheel/state.h"

enum { LOOKAHEAD_STRIDE = 8 };

/* `place` is that of the entry about to be taken from the cursor's slot. */
void lookahead_burst(wheel *self, const wheel_slot *slot, uint32_t place);

static inline void lookahead_step(wheel *self, const wheel_slot *slot) {
    if (slot->head->begin % LOOKAHEAD_STRIDE == 0) lookahead_burst(self, slot, slot->head->begin);
}
