/* Goes through a batch of monsters, and has what each will think about in the cache by its turn. */
#pragma once

#include "ai/monster.h"

enum { SCOUT_LEAD = 8 };

typedef struct {
    const list *batch;
    list *next;
    size_t turn;
    struct monster *coming[SCOUT_LEAD]; /* a ring, by turn */
} scout;

/* The batch must stay as it is until the end. */
void scout_start(scout *self, list *batch);

/* NULL at the end. */
struct monster *scout_next(scout *self);
