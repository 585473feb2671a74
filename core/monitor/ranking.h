/* Keeps the best rows of a scan. It ends a query's data, and its rows follow. */
#pragma once

#include "monitor/query_all.h"

/* How many items a slice looks at. */
enum { SLICE_ITEMS = 4096 };

typedef struct {
    alignas(max_align_t) size_t row_size;
    size_t limit;
    size_t count;
    uint64_t total; /* offered */
    uint64_t worst; /* the rank to beat, once it is full */
} ranking;

static inline ranking ranking_of(size_t row_size, size_t limit) {
    return (ranking){.row_size = row_size, .limit = limit};
}

/* The bytes that must follow it. */
static inline size_t ranking_room(const ranking *self) {
    return self->limit * (self->row_size + sizeof(uint32_t));
}

void *ranking_insert(ranking *self, uint64_t rank, uint64_t id);

/* A row with only its head filled in, or NULL if it is not among the best. */
static inline void *ranking_offer(ranking *self, uint64_t rank, uint64_t id) {
    self->total++;
    return self->count == self->limit && rank >= self->worst ? NULL
                                                             : ranking_insert(self, rank, id);
}

/* Fills in a list from the ranking at this offset in each core's answer. TYD_NO_MEMORY. */
tyd_status rankings_merge(const answers *all, size_t offset, row_list *into);

/* Asks the list's cores, and does that. `given` ends with the ranking. Free any answers `kept`. */
tyd_status query_for_list(answers *kept, tyd_runtime *runtime, query_slice *slice, tyd_bytes given,
                          row_list *into);
