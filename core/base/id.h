/* How an id packs its core, its slot and that slot's generation. Generations start at 1, so no id
 * is zero. */
#pragma once

#include <stdint.h>

/* Actors and clients, which other cores address: zero 1, node 9, core 8, generation 22, index 24.
 * Node and core together are a place. A server that is no node has the number 0. */
enum { ID_INDEX_BITS = 24, ID_GENERATION_BITS = 22, ID_CORE_BITS = 8, NODES = 512 };

#define ID_INDEXES (UINT32_C(1) << ID_INDEX_BITS)
#define ID_GENERATIONS (UINT32_C(1) << (ID_GENERATION_BITS - 1))

/* The top bit of the generation, so that any node can tell a persistent actor's id. */
#define ID_IS_KEYED ((uint64_t)ID_GENERATIONS << ID_INDEX_BITS)

static inline uint64_t id_of(uint32_t where, uint32_t generation, uint32_t index) {
    return (((uint64_t)where << ID_GENERATION_BITS | generation) << ID_INDEX_BITS) | index;
}

static inline uint32_t place_of(uint32_t node, uint32_t core) {
    return node << ID_CORE_BITS | core;
}

static inline uint32_t id_place(uint64_t id) {
    return (uint32_t)(id >> (ID_INDEX_BITS + ID_GENERATION_BITS));
}

/* That of a made-up id may be NODES or more. */
static inline uint32_t id_node(uint64_t id) {
    return id_place(id) >> ID_CORE_BITS;
}

static inline uint32_t id_core(uint64_t id) {
    return (uint8_t)id_place(id);
}

static inline uint32_t id_generation(uint64_t id) {
    return (uint32_t)(id >> ID_INDEX_BITS) & (2 * ID_GENERATIONS - 1);
}

static inline uint32_t id_index(uint64_t id) {
    return (uint32_t)id & (ID_INDEXES - 1);
}

/* Timers and kept requests, which only their own core uses: core 8, generation 30, index 26. */
enum { HANDLE_INDEX_BITS = 26, HANDLE_GENERATION_BITS = 30 };
#define HANDLE_INDEXES (UINT32_C(1) << HANDLE_INDEX_BITS)
#define HANDLE_GENERATIONS (UINT32_C(1) << HANDLE_GENERATION_BITS)

static inline uint64_t handle_id(uint32_t core, uint32_t generation, uint32_t index) {
    return (((uint64_t)core << HANDLE_GENERATION_BITS | generation) << HANDLE_INDEX_BITS) | index;
}

/* Given an id XOR a core's handle_id(core, 0, 0). Another core's id then matches no generation. */
static inline uint64_t handle_generation(uint64_t id) {
    return id >> HANDLE_INDEX_BITS;
}

static inline uint32_t handle_index(uint64_t id) {
    return (uint32_t)id & (HANDLE_INDEXES - 1);
}
