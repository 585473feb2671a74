/* Keeps the best rows of a scan: those of the lowest rank. It ends a core's papers, and its rows
 * follow. */
#pragma once

#include "survey.h"

/* How many items a slice looks at. */
enum { SLICE_ITEMS = 4096, LIST_DEFAULT = 100, LIST_MAX = 1000 };

/* The start of each row. */
typedef struct {
    uint64_t rank;
    uint64_t id;
} row_head;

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

typedef void row_writer(json array, const void *row);

/* Writes the best rows of some rankings, in order, and returns the sum of their totals. */
uint64_t rankings_write(const ranking *const *all, size_t count, json array, row_writer *write);

/* Adds `total` and the list `name` to the body, from the ranking at this offset in each core's
 * papers. */
void rankings_list(exchange *asker, const survey *taken, size_t offset, const char *name,
                   row_writer *write);
