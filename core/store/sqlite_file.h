/* The store's folder and file: finding, locking and checking them. */
#pragma once

#include <limits.h>
#include <sqlite3.h>
#include <tickyard/status.h>

typedef struct {
    sqlite3 *database;
    int lock; /* or -1 */
    char path[PATH_MAX];
} store_file;

/* Makes what is missing. Close it either way. */
bool store_file_open(store_file *self, const char *folder, tyd_error *error);
void store_file_close(store_file *self);

/* Words the database's last error. Returns false. */
bool store_file_explain(const store_file *self, tyd_error *error);

/* Any thread, whether or not it is open. TYD_EXISTS, TYD_NOT_FOUND, TYD_STORE_FAILED. */
tyd_status sqlite_back_up(const char *folder, const char *path, tyd_error *error);
