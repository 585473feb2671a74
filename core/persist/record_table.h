/* A core's records, by key. */
#pragma once

#include "persist/state.h"

/* Each returns NULL: if there is none, and if memory runs out. */
struct record *record_table_find(const struct records *self, tyd_bytes key);
struct record *record_table_add(struct records *self, tyd_bytes key, tyd_bytes stored);

/* Frees one that has no actor, if it is saved. */
void record_table_drop_if_done(struct records *self, struct record *record);

void record_table_free(struct records *self);
