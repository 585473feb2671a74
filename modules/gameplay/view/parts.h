/* What clients are told of one unit, already encoded. Each part has the round in which it last
 * changed, so any viewer can be given just those that it lacks. */
#pragma once

#include "common/view_wire.h"

struct part {
    uint64_t key; /* the lowest is sent first */
    uint64_t round;
    uint32_t size;
    uint8_t kind;
    bool is_owners;
};

/* Zero it. */
struct parts {
    struct part *items; /* in the order of their keys */
    size_t count;
    uint8_t *bytes; /* of each in turn, with its kind and size */
    size_t size;
    size_t capacity;
    uint64_t rounds[2]; /* the latest of those that all are told, and of any */
};

/* For state: by kind, and then by which one of that kind it is. */
static inline struct part part_of(part_kind kind, uint64_t which, bool is_owners) {
    return (struct part){(uint64_t)kind << 56 | which, .kind = (uint8_t)kind,
                         .is_owners = is_owners};
}

/* NULL if it has none. */
const struct part *parts_find(const struct parts *self, uint64_t key);

/* Adds the part, or replaces it if it differs. `part.size` is not read. False if memory runs out.
 */
bool parts_set(struct parts *self, struct part part, tyd_bytes content);

/* Takes out those for which `is_over` holds. */
void parts_drop(struct parts *self, bool (*is_over)(const struct part *part, uint64_t bound),
                uint64_t bound);

/* What was set. It is valid until the next change. */
tyd_bytes parts_content(const struct parts *self, size_t index);

/* Writes those of a round after `told`. */
void parts_write(const struct parts *self, uint64_t told, bool is_owner, tyd_writer *out);

void parts_free(struct parts *self);
