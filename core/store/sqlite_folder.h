/* The store's folder: locking it, and finding, checking and opening the file there. */
#pragma once

#include "store/sqlite_file.h"

/* Makes what is missing, and converts format 1. Close it either way. */
bool store_file_open(store_file *self, const char *folder, tyd_error *fault);

/* Until this, closing it leaves the file and its log as they are. */
void store_file_accept(store_file *self);

/* Begins a transaction that lasts until it is closed. Close it either way. */
bool store_file_open_to_read(store_file *self, const char *folder, tyd_error *fault);

/* Whether what has been read since store_file_open_to_read can be trusted. */
bool store_file_is_unchanged(store_file *self);
