/* The entry that keeps a store from being used while a copy into it is not whole. */
#pragma once

#include "store/backend.h"

#define COPY_MARK_KEY tyd_text("unfinished")

/* In a transaction of its own. False after a fault. */
bool copy_mark_find(struct backend *backend, bool *is_marked);

/* Returns the back end, which may be NULL, or closes it and returns NULL after an error. */
struct backend *copy_mark_refuse(struct backend *backend, tyd_error *error);
