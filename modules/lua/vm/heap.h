/* The memory of one Lua state. Small blocks come from pages of one size each: Lua says how large a
 * block is, so they need no header, and freeing millions leaves malloc nothing to tidy at once. */
#pragma once

#include <stdint.h>

#include "common/list.h"

enum { LUA_HEAP_STEP = 8, LUA_HEAP_SMALL = 512 };

struct lua_heap {
    size_t bytes; /* that Lua has asked for */
    bool is_numbered;
    uint64_t objects;                               /* made so far, if it is numbered */
    list roomy[LUA_HEAP_SMALL / LUA_HEAP_STEP + 1]; /* pages with a free block, by size */
    list empty;
    char **regions;
    size_t region_count;
    size_t carved; /* of the last region */
};

void lua_heap_init(struct lua_heap *self, bool is_numbered);
void lua_heap_free(struct lua_heap *self);

/* As a lua_Alloc. */
void *lua_heap_resize(struct lua_heap *self, void *block, size_t old_size, size_t size);

/* In a numbered heap: the order in which a table, a closure or a thread was made. `block` is what
 * lua_topointer gives, or for a thread, lua_getextraspace. A light C function has no block. */
uint64_t lua_heap_number(const void *block);

/* Likewise. Lua tells only where a userdata's block ends, so its number is kept there. */
uint64_t lua_heap_userdata_number(const void *bytes, size_t size);
