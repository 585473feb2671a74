/* Where a zone's bodies are. A move searches each tier only as far as its bodies see, so one that
 * sees far makes no other's move dearer. */
#pragma once

#include "zone/state.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_TIER(each, population)                                                        \
    for (uint32_t each##_bits = (population)->used_tiers; each##_bits;                         \
         each##_bits &= each##_bits - 1)                                                       \
        for (const struct tier *each = &(population)->tiers[__builtin_ctz(each##_bits)]; each; \
             each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

void population_start(struct population *self, double cell_size);

/* Calls `remove`, which must take its body out, until there is none. */
void population_stop(struct population *self, grid_visitor *remove, void *context);

/* So that the body can be added, once it is in no crowd. False if memory runs out. */
bool population_make_room(struct population *self, const struct body *body);
void population_add(struct population *self, struct body *body, tyd_point at);
void population_remove(struct population *self, struct body *body);

/* After its sight has changed, or it has joined or left the crowd. If memory runs out it stays in
 * its tier, which then reaches as far as it needs. */
void population_refile(struct population *self, struct body *body);

/* Calls `visit`, which may move no body, for each within `radius`. */
void population_visit(const struct population *self, tyd_point centre, double radius,
                      grid_visitor *visit, void *context);
