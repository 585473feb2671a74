/* A whole store, taken elsewhere: as a backup, or by tyd_store_copy. */
#pragma once

#include "store/store.h"

/* To an SQLite file, whichever the back end. Any thread, whether or not it is open. TYD_EXISTS,
 * TYD_NOT_FOUND, TYD_STORE_FAILED. */
tyd_status store_back_up(const struct store *self, const char *path, tyd_error *error);
