/* The store in an SQLite file. */
#pragma once

#include "store/backend.h"

/* In memory if `folder` is NULL. NULL after an error, which has changed no file that was there. */
struct backend *sqlite_open(const char *folder, tyd_error *error);

/* Any thread, whether or not it is open. TYD_EXISTS, TYD_NOT_FOUND, TYD_STORE_FAILED. */
tyd_status sqlite_back_up(const char *folder, const char *path, tyd_error *error);
