/* Keeps the best few of the bodies that it is offered. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The lower rank is the better, and of equals, the lower tie. */
struct pick {
    double rank;
    uint32_t tie;
    uint32_t index; /* of its sighting, for those who need that */
    struct body *body;
};

/* Zero it. It may have room of its own, if that is as much as it will ever want. */
struct shortlist {
    struct pick *items; /* as offered until it is full, and then a heap with the worst first */
    size_t capacity;
    size_t count;
    size_t wanted;
};

static inline bool pick_beats(struct pick a, struct pick b) {
    return a.rank < b.rank || (a.rank == b.rank && a.tie < b.tie);
}

static inline bool shortlist_is_full(const struct shortlist *self) {
    return self->count == self->wanted;
}

/* Whether an offer would be kept. */
static inline bool shortlist_would_take(const struct shortlist *self, struct pick pick) {
    return !shortlist_is_full(self) || (self->count > 0 && pick_beats(pick, self->items[0]));
}

/* For one that it would take. False if memory runs out. */
bool shortlist_add(struct shortlist *self, struct pick pick);

/* Puts the best first, which ends the offers. */
void shortlist_sort(struct shortlist *self);
