/* A request to the store, as a job's input, and the entries of its result. */
#pragma once

#include <tickyard/body.h>

#include "job/workers.h"
#include "store/backend.h"

/* The input is this, then `key` and `after`, or each change as the next struct and its bytes. */
typedef struct {
    tyd_store_op op;
    key_space space;
    uint32_t count; /* of changes, or the most entries */
    uint32_t key_size;
    uint32_t after_size;
} request_head;

typedef struct {
    uint64_t if_version;
    tyd_change_kind kind;
    key_space space;
    uint32_t key_size;
    uint32_t value_size;
} change_head;

/* Each returns a job for the caller to start, or NULL if memory runs out. */
tyd_job *request_to_read(struct shard *shard, tyd_store_op op, key_space space, tyd_bytes key,
                         tyd_bytes after, uint32_t limit);

/* `spaces` has one for each change, or is NULL if all are the game's. */
tyd_job *request_to_write(struct shard *shard, const tyd_change *changes, const key_space *spaces,
                          size_t count);

void result_add(tyd_writer *result, const tyd_entry *entry);

/* The store's order: by bytes, and a key before those that start with it. */
static inline int keys_compare(tyd_bytes a, tyd_bytes b) {
    int order = a.size > 0 && b.size > 0 ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
