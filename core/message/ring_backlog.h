/* Events wait in outboxes and mailboxes however full those are, within the `event_bytes` limit.
 * Past that an outbox drops them, and later tells the other core how many of each topic it has
 * lost. */
#pragma once

#include "message/link.h"

/* The opcode of a KIND_LOSS for too many topics to count. */
enum { EVERY_TOPIC = 0 };

/* Whether so much more may wait on this core. */
static inline bool event_bytes_fit(const struct core_rings *rings, uint64_t bytes) {
    return counter_get(&rings->metrics->event_bytes) + bytes <=
           (uint64_t)rings->limits->event_bytes;
}

/* Takes a KIND_PUBLISH for another core. False if it is lost, and stays the caller's. */
bool ring_backlog_send(struct core_rings *rings, struct envelope *published);

/* As one that waited past the `crossing` limit leaves its outbox. */
void ring_backlog_remove(struct core_rings *rings, struct link *link,
                         const struct envelope *published);
