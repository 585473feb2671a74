/* The store in an SQLite file. */
#pragma once

#include "store/backend.h"

/* In memory if `folder` is NULL. NULL after an error, which has changed no file that was there. */
struct backend *sqlite_open(const char *folder, tyd_error *error);
