/* The bookkeeping of A*: the best way to each node so far, and which node to visit next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

struct node {
    uint32_t mark; /* that of the search which has reached it, or one more once it is visited */
    uint32_t parent;
    double cost;
};

/* Zero is empty. */
struct frontier {
    struct node *nodes;
    size_t node_room;
    uint32_t mark;
    struct candidate *heap;
    size_t count;
    size_t room;
};

/* For a new search among so many nodes. False if memory runs out. */
bool frontier_reset(struct frontier *self, size_t nodes);

void frontier_free(struct frontier *self);

/* Whether a way to a node, at this cost, would be the best so far. */
static inline bool frontier_wants(const struct frontier *self, uint32_t node, double cost) {
    const struct node *known = &self->nodes[node];
    return known->mark == self->mark ? cost < known->cost : known->mark != self->mark + 1;
}

/* Notes such a way. `rest` estimates the cost from there to the goal. */
void frontier_add(struct frontier *self, uint32_t node, uint32_t parent, double cost, double rest);

/* The most promising node that is not yet visited, or NO_NODE. */
uint32_t frontier_visit(struct frontier *self);
