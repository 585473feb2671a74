/* Carves pages into blocks, and takes back the pages that fall empty. */
#include "vm/heap.h"

#include <lua.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "base/sanitizers.h"
#include "common/array.h"

enum { PAGE = 16 << 10, NUMBER_ROOM = 16 };

struct page {
    list link;
    void *free;
    uint32_t used;   /* blocks */
    uint32_t carved; /* bytes, with this header */
};

void lua_heap_init(struct lua_heap *self, bool is_numbered) {
    *self = (struct lua_heap){.is_numbered = is_numbered, .carved = HUGE_PAGE};
    for (size_t i = 0; i < COUNT_OF(self->roomy); i++) list_init(&self->roomy[i]);
    list_init(&self->empty);
}

void lua_heap_free(struct lua_heap *self) {
    while (self->region_count > 0) munmap(self->regions[--self->region_count], HUGE_PAGE);
    free(self->regions);
}

static struct page *carve_page(struct lua_heap *self) {
    if (self->carved == HUGE_PAGE) {
        if (!ARRAY_EXTEND(self->regions, self->region_count)) return NULL;
        char *region = pages_map(HUGE_PAGE, self->region_count == 0);
        if (!region) return NULL;
        self->regions[self->region_count++] = region;
        self->carved = 0;
    }
    struct page *page = (void *)(self->regions[self->region_count - 1] + self->carved);
    self->carved += PAGE;
    list_init(&page->link);
    return page;
}

static NOINLINE struct page *add_page(struct lua_heap *self, list *roomy) {
    struct page *page = list_is_empty(&self->empty)
                            ? carve_page(self)
                            : CONTAINER_OF(self->empty.previous, struct page, link);
    if (!page) return NULL;
    list_remove(&page->link);
    *page = (struct page){.carved = sizeof *page};
    list_append(roomy, &page->link);
    return page;
}

static size_t class_of(size_t size) {
    return (size + LUA_HEAP_STEP - 1) / LUA_HEAP_STEP;
}

/* The sanitizer must see every free. */
static bool is_small(size_t size) {
    return size <= LUA_HEAP_SMALL && !HAS_ADDRESS_SANITIZER;
}

static ALWAYS_INLINE void *take(struct lua_heap *self, size_t size) {
    if (!is_small(size)) return malloc(size);
    list *roomy = &self->roomy[class_of(size)];
    struct page *page = LIST_FIRST(roomy, struct page, link);
    if (UNLIKELY(!page) && !(page = add_page(self, roomy))) return NULL;

    uint32_t rounded = (uint32_t)class_of(size) * LUA_HEAP_STEP;
    void *block = page->free;
    if (block) {
        memcpy(&page->free, block, sizeof block);
    } else {
        block = (char *)page + page->carved;
        page->carved += rounded;
    }
    page->used++;
    if (!page->free && page->carved + rounded > PAGE) list_remove(&page->link);
    return block;
}

static ALWAYS_INLINE void give(struct lua_heap *self, void *block, size_t size) {
    if (!is_small(size)) {
        free(block);
        return;
    }
    struct page *page = (void *)((char *)block - (uintptr_t)block % PAGE);
    memcpy(block, &page->free, sizeof block);
    page->free = block;
    if (--page->used == 0) {
        list_remove(&page->link);
        list_append(&self->empty, &page->link);
    } else if (list_is_empty(&page->link)) {
        list_append(&self->roomy[class_of(size)], &page->link);
    }
}

static NOINLINE void *move(struct lua_heap *self, void *block, size_t old_size, size_t size) {
    if (!is_small(old_size) && !is_small(size)) return realloc(block, size);
    void *moved = take(self, size);
    if (!moved) return NULL;
    memcpy(moved, block, MIN(old_size, size));
    give(self, block, old_size);
    return moved;
}

static ALWAYS_INLINE void *resize_plain(struct lua_heap *self, void *block, size_t old_size,
                                        size_t size) {
    if (size > 0) return block ? move(self, block, old_size, size) : take(self, size);
    if (block) give(self, block, old_size);
    return NULL;
}

/* For a new block, `kind` is the type of its object. How many strings and arrays are made depends
 * on their hashes, so those don't count. */
static NOINLINE void *resize_numbered(struct lua_heap *self, char *block, size_t kind,
                                      size_t size) {
    char *whole = block ? block - NUMBER_ROOM : NULL;
    if (size == 0) {
        free(whole);
        return NULL;
    }
    bool is_userdata = !block && kind == LUA_TUSERDATA;
    if (!(whole = realloc(whole, NUMBER_ROOM + size + (is_userdata ? NUMBER_ROOM : 0))))
        return NULL;
    if (is_userdata)
        memcpy(whole + NUMBER_ROOM + size, &(uint64_t){++self->objects}, sizeof(uint64_t));
    if (!block && (kind == LUA_TTABLE || kind == LUA_TFUNCTION || kind == LUA_TTHREAD))
        memcpy(whole, &(uint64_t){++self->objects}, sizeof(uint64_t));
    return whole + NUMBER_ROOM;
}

void *lua_heap_resize(struct lua_heap *self, void *block, size_t old_size, size_t size) {
    void *moved = UNLIKELY(self->is_numbered) ? resize_numbered(self, block, old_size, size)
                                              : resize_plain(self, block, old_size, size);
    if (moved || size == 0) self->bytes += size - (block ? old_size : 0);
    return moved;
}

uint64_t lua_heap_number(const void *block) {
    uint64_t number;
    memcpy(&number, (const char *)block - NUMBER_ROOM, sizeof number);
    return number;
}

uint64_t lua_heap_userdata_number(const void *bytes, size_t size) {
    return lua_heap_number((const char *)bytes + size + NUMBER_ROOM);
}
