/* What any back end of the store must do, as an array does it. A difference aborts. */
#pragma once

#include "store/backend.h"

/* While this is so, a test's hooks may make the back end fail. */
extern bool model_is_flaky;

/* Once in a process, for an empty store. */
void model_begin(uint64_t seed);
size_t model_roll(size_t bound);

/* Some reads and writes, which it commits or gives up. */
void model_transact(struct backend *store);

/* For a back end that has just been opened. */
void model_compare_all(struct backend *store);
