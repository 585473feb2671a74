/* A data folder for one test of the SQLite back end, and ways to reach its files directly. */
#pragma once

#include "store/sqlite.h"

extern char folder[];

/* A suite's `.init` and `.fini`. */
void folder_make(void);
void folder_remove(void);

/* All of a folder's files, as they were at one time. */
typedef struct {
    size_t count;
    struct saved_file {
        char name[32];
        char *bytes;
        size_t size;
    } files[8];
} saved_folder;

saved_folder folder_save(void);
void folder_restore(const saved_folder *saved);
void saved_folder_free(saved_folder *saved);

/* NULL if there is none. */
struct saved_file *saved_file_named(saved_folder *saved, const char *name);

/* Closes it, but leaves the files as a kill would. */
void crash(struct backend *store);

/* Runs SQL on store.db. Returns the first column of the last row, or 0. */
int64_t folder_query(const char *sql);
