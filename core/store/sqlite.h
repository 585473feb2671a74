/* The store in an SQLite file. */
#pragma once

#include "store/backend.h"
#include "store/sqlite_limits.h"

/* In memory if `folder` is NULL. A store of format 1 is converted. NULL after an error, which has
 * changed no entry. */
struct backend *sqlite_open(const char *folder, tyd_error *error);

/* Shows all that was committed by now, and nothing later. It takes no lock on the folder, and makes
 * and changes no file. It has no entries if there is no store, or one of format 1. */
struct backend *sqlite_open_to_read(const char *folder, tyd_error *error);

/* As sqlite_open. With small limits, a test reaches every state in a few changes. */
struct backend *sqlite_open_limited(const char *folder, journal_limits limits, tyd_error *error);
