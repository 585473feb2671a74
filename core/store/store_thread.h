/* The store's thread carries out the cores' requests in rounds: all that are waiting, in one
 * transaction. A simulation makes the first two calls in its place. */
#pragma once

#include "store/store.h"

/* Takes what is queued. */
void store_begin_round(struct store *self);

/* Carries that out, and returns each job to its core, but for those in doubt, and commits that must
 * be tried again. */
void store_finish_round(struct store *self, tyd_time now);

/* Returns 0 or an errno value. */
int store_start(struct store *self);

/* False if the thread has not ended by the deadline. */
bool store_join(struct store *self, tyd_time deadline);
