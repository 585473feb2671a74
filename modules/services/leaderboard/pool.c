/* Cuts blocks from chunks, and keeps those that come back by their size. */
#include "pool.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CHUNK_MIN = 4 << 10, HUGE_PAGE = 2 << 20, SLICE_BYTES = 4 << 20 };

struct chunk {
    struct chunk *earlier;
    size_t size;
    char room[];
};

struct spare {
    struct spare *next;
};

static size_t grains_in(size_t size) {
    return (size + POOL_GRAIN - 1) / POOL_GRAIN;
}

/* Searches jump all over a large pool, and with small pages each jump would miss the TLB too. */
static void *take_huge_page(void) {
    void *page = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    if (page) madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
    return page;
}

/* Each chunk doubles the pool, until they are large. */
static bool grow(pool *self) {
    size_t size = self->bytes < CHUNK_MIN ? CHUNK_MIN : self->bytes;
    if (size > HUGE_PAGE) size = HUGE_PAGE;
    struct chunk *fresh = size < HUGE_PAGE ? malloc(size) : take_huge_page();
    if (!fresh) return false;
    fresh->earlier = self->newest;
    fresh->size = size;
    self->newest = fresh;
    self->left = size - sizeof *fresh;
    self->bytes += size;
    return true;
}

void *pool_take(pool *self, size_t size) {
    size_t grains = grains_in(size);
    struct spare *spare = self->spares[grains];
    if (spare) {
        self->spares[grains] = spare->next;
        return spare;
    }
    if (self->left < grains * POOL_GRAIN && !grow(self)) return NULL;
    self->left -= grains * POOL_GRAIN;
    return self->newest->room + self->left;
}

void pool_give(pool *self, void *block, size_t size) {
    struct spare *spare = block, **list = &self->spares[grains_in(size)];
    spare->next = *list;
    *list = spare;
}

bool pool_free_slice(pool *self) {
    for (size_t before = self->bytes; self->newest && before - self->bytes < SLICE_BYTES;) {
        struct chunk *last = self->newest;
        self->newest = last->earlier;
        self->bytes -= last->size;
        free(last);
    }
    return self->newest != NULL;
}
