/* The latest change of each key that is only in the journal, by hash and in order. */
#pragma once

#include "store/backend.h"

enum { PENDING_LEVELS = 12 };

typedef struct {
    uint64_t row; /* of the journal */
    uint64_t version;
    uint32_t size;
    bool is_erased;
    char value[];
} pending_change;

/* A node of a skip list, and of a bucket. The key's bytes follow `next`. */
typedef struct pending_key {
    struct pending_key *next_in_bucket;
    struct pending_key *next_touched;
    pending_change *change; /* NULL if the table `entries` has the latest */
    pending_change *committed;
    uint32_t hash;
    uint16_t size;
    uint8_t space;
    uint8_t levels : 7;
    bool is_touched : 1; /* in this transaction */
    struct pending_key *next[];
} pending_key;

typedef struct {
    pending_key *first[PENDING_LEVELS];
    pending_key **buckets;
    pending_key *touched;
    size_t bucket_count; /* 0 or a power of two */
    size_t count;
    size_t bytes; /* that its keys and changes take */
    uint64_t seed;
} pending_table;

void pending_init(pending_table *self);
void pending_free(pending_table *self);

/* NULL if there is none. */
pending_key *pending_find(const pending_table *self, key_space space, tyd_bytes key);

/* The first that is not less, which may be of a later space. NULL if there is none. */
pending_key *pending_seek(pending_table *self, key_space space, tyd_bytes key);

/* False, with nothing changed, if memory runs out. */
bool pending_set(pending_table *self, key_space space, const tyd_entry *entry, bool is_erased,
                 uint64_t row);

/* Drops its change. The node lasts until the transaction ends. */
void pending_drop(pending_table *self, pending_key *node);

/* Each frees the nodes that it leaves with no change. Neither can fail. */
void pending_commit(pending_table *self);
void pending_roll_back(pending_table *self);

static inline tyd_bytes pending_key_bytes(const pending_key *node) {
    return tyd_bytes_of(node->next + node->levels, node->size);
}

static inline tyd_entry pending_entry(const pending_key *node) {
    return (tyd_entry){
        pending_key_bytes(node), {node->change->value, node->change->size}, node->change->version};
}
