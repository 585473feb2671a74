/* Whole copies of the store. */
#pragma once

#include "store/sqlite_file.h"

/* Any thread, whether or not it is open. TYD_EXISTS, TYD_NOT_FOUND, TYD_STORE_FAILED. */
tyd_status sqlite_back_up(const char *folder, const char *path, tyd_error *error);

/* TYD_EXISTS if a file has the name. */
tyd_status backup_check_name(const char *path, tyd_error *error);

/* Words errno. */
tyd_status backup_refuse(const char *path, tyd_error *error);

/* Leaves a whole copy of a store of format 1 beside it. */
bool store_file_keep_copy(store_file *self);
