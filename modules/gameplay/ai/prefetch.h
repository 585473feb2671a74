/* Goes through a batch of monsters, and has what each will think about in the cache by its turn. */
#pragma once

#include "ai/monster.h"

enum { PREFETCH_LEAD = 8 };

typedef struct {
    const list *batch;
    list *next;
    size_t turn;
    struct monster *coming[PREFETCH_LEAD]; /* a ring, by turn */
} prefetcher;

/* The batch must stay as it is until the end. */
void prefetcher_start(prefetcher *self, list *batch);

/* NULL at the end. */
struct monster *prefetcher_next(prefetcher *self);

/* For a body that is about to move: its threat, or the monsters that watch it and theirs. */
void prefetch_for_step(struct body *body);
