/* Encodes a unit's state and news, once for all who see it. The unit is in a zone, and has a
 * replica. */
#pragma once

#include "view/state.h"

/* Brings its parts up to date. If memory runs out they stay stale. */
void describe_state(tyd_ctx *ctx, tyd_unit *unit);

/* Keeps an event that is a blow or a skill. */
void describe_news(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit_event *event);

/* Writes the record that brings a client up to date, who has been told a round, or with 0, nothing.
 */
void describe_since(tyd_ctx *ctx, tyd_unit *unit, uint64_t told, bool is_owner, tyd_writer *out);

static inline bool replica_has_more_than(const struct replica *self, uint64_t told, bool is_owner) {
    return MAX(self->parts.rounds[is_owner], self->news.rounds[0]) > told;
}

static inline int64_t zone_time(const struct viewed_zone *zone, tyd_time time) {
    return (time - zone->began) / TYD_MS(1);
}
