/* A hash map from a key within a scope to an index that is not 0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t scope;
    uint32_t value; /* 0 marks an empty cell */
} map_cell;

/* Zero is an empty map. */
typedef struct {
    map_cell *cells;
    size_t capacity; /* a power of two, at least twice the count */
    size_t count;
} map;

/* 0 if there is none. */
uint32_t map_get(const map *self, uint32_t scope, uint64_t key);

/* False if memory runs out, which it can't when the key is there already. */
bool map_put(map *self, uint32_t scope, uint64_t key, uint32_t value);

void map_remove(map *self, uint32_t scope, uint64_t key);
void map_free(map *self);
