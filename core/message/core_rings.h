/* How envelopes cross between cores: an outbox for each destination, copied in batches into a ring
 * that only those two cores use.
 *
 * Answers and notices can't be refused, so the bound is on what causes them. A core may have only
 * `crossing` envelopes uncredited at another, and that one gives no credit while its own outbox in
 * the other direction is over the limit. It goes on reading meanwhile, so neither can deadlock. */
#pragma once

#include "message/link.h"

/* Declares `link`, for each of the other cores. */
#define FOR_EACH_LINK(rings)                                                                      \
    for (struct link *link = (rings)->links; link < (rings)->links + (rings)->core_count; link++) \
        if (link->in)

/* Fill in all but the first two fields. Free it even if this is false. */
bool core_rings_init(struct core_rings *self);
void core_rings_connect(struct core_rings *self, struct core_rings *other,
                        struct doorbell *its_bell);
void core_rings_free(struct core_rings *self, heap *bodies);

/* Moves what fits from the outboxes to the rings, and wakes the cores that sleep. */
void core_rings_flush(struct core_rings *self);

/* To receive: look, take from each link until there is no more, and finish with those that gave
 * any. */
void core_rings_look(struct core_rings *self);
struct envelope *link_take(struct core_rings *self, struct link *link);
void link_finish_taking(struct core_rings *self, struct link *link);

/* Whether flushing or receiving would make progress. If not, the core is woken when it would. */
bool core_rings_have_work(struct core_rings *self);

/* Whether every ring into this core is empty. Any thread. */
bool core_rings_are_drained(const struct core_rings *self);

void core_rings_validate(const struct core_rings *self);
