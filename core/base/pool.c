/* Grows a pool, one region at a time. */
#include "base/pool.h"

#include "base/pages.h"
#include "common/array.h"

static size_t region_count(const pool *self) {
    return self->capacity * self->block_size / HUGE_PAGE;
}

bool pool_reserve(pool *self, size_t blocks) {
    while (self->capacity < blocks) {
        size_t count = region_count(self);
        if (!ARRAY_EXTEND(self->regions, count)) return false;
        if (!(self->regions[count] = pages_map(HUGE_PAGE, count == 0))) return false;
        self->capacity += HUGE_PAGE / self->block_size;
    }
    return true;
}

void *pool_carve(pool *self) {
    if (!pool_reserve(self, self->carved + 1)) return NULL;
    size_t offset = self->carved++ * self->block_size;
    return self->regions[offset / HUGE_PAGE] + offset % HUGE_PAGE;
}

void pool_free(pool *self) {
    for (size_t i = 0; i < region_count(self); i++) munmap(self->regions[i], HUGE_PAGE);
    free(self->regions);
    *self = (pool){.block_size = self->block_size};
}
