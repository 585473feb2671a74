/* A counted B+ tree: values in the order of their keys, found by key or by place. */
#pragma once

#include <stdint.h>

#include "pool.h"

typedef struct {
    uint64_t major, minor;
} tree_key;

/* Zero is empty. Its nodes are in the pool that it is given. */
typedef struct {
    struct node *root;
    uint32_t height; /* levels above the leaves */
    uint32_t count;
} tree;

static inline bool tree_key_equals(tree_key a, tree_key b) {
    return a.major == b.major && a.minor == b.minor;
}

/* The key must be new. False, with the contents as they were, if memory has run out. */
bool tree_insert(tree *self, pool *memory, tree_key key, void *value);

/* The key must be there. */
void tree_remove(tree *self, pool *memory, tree_key key);

/* Where its value is until the next change, or NULL. */
void **tree_find(const tree *self, tree_key key);

uint32_t tree_count_below(const tree *self, tree_key key);

/* `place` must be below the count. */
void *tree_at(const tree *self, uint32_t place);
