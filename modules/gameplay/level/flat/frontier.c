/* Keeps the candidates in a binary heap. A better way adds its node again, which is cheaper than
 * finding it there. */
#include "level/flat/frontier.h"

#include <stdlib.h>

struct candidate {
    double total;
    uint32_t node;
};

bool frontier_reset(struct frontier *self, size_t nodes) {
    self->count = 0;
    self->mark += 2;
    if (nodes <= self->node_room && self->mark != 0) return true;
    free(self->nodes);
    self->nodes = calloc(nodes, sizeof *self->nodes); /* only what is touched takes memory */
    self->node_room = self->nodes ? nodes : 0;
    self->mark = 2;
    return self->nodes != NULL;
}

void frontier_free(struct frontier *self) {
    free(self->nodes);
    free(self->heap);
}

void frontier_add(struct frontier *self, uint32_t node, uint32_t parent, double cost, double rest) {
    if (self->count == self->room) {
        size_t room = self->room ? 2 * self->room : 256;
        struct candidate *heap = realloc(self->heap, room * sizeof *heap);
        if (!heap) return; /* the path will be longer, or end early */
        self->heap = heap;
        self->room = room;
    }
    self->nodes[node] = (struct node){self->mark, parent, cost};
    struct candidate added = {cost + rest, node};
    size_t at = self->count++;
    for (; at > 0 && self->heap[(at - 1) / 2].total > added.total; at = (at - 1) / 2)
        self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = added;
}

static uint32_t take_first(struct frontier *self) {
    struct candidate *heap = self->heap, last = heap[--self->count];
    uint32_t first = heap[0].node;
    size_t at = 0;
    for (size_t child = 1; child < self->count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->count && heap[child + 1].total < heap[child].total;
        if (heap[child].total >= last.total) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

uint32_t frontier_visit(struct frontier *self) {
    while (self->count > 0) {
        uint32_t node = take_first(self);
        if (self->nodes[node].mark != self->mark) continue;
        self->nodes[node].mark++;
        return node;
    }
    return NO_NODE;
}
