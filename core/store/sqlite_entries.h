/* The table `entries`, read so that damage can't pass for data, or for its absence. */
#pragma once

#include "store/backend.h"
#include "store/sqlite_file.h"

enum { ENTRY_STATEMENTS = 7 };

typedef struct {
    store_file *file;
    sqlite3_stmt *statements[ENTRY_STATEMENTS];
    struct {
        key_space space;
        bool has_key;
        tyd_bytes key; /* in `room` */
        char room[UINT16_MAX];
    } walk;
} entry_table;

bool entries_open(entry_table *self, store_file *file);
bool entries_get(entry_table *self, key_space space, tyd_bytes key, entry_visitor *visit,
                 void *context);
bool entries_put(entry_table *self, key_space space, const tyd_entry *entry);
bool entries_erase(entry_table *self, key_space space, tyd_bytes key);

/* A walk goes through a space's keys in order, and reads no value until it is asked to. `walk` has
 * the key that it is at. End it whatever has happened. */
bool entries_walk_from(entry_table *self, key_space space, tyd_bytes key);
bool entries_walk_on(entry_table *self);
bool entries_walk_visit(entry_table *self, entry_visitor *visit, void *context, bool *goes_on);
void entries_walk_end(entry_table *self);
