/* Zeroed memory straight from the kernel, which costs nothing until it is touched. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* Maps `size` bytes, a multiple of HUGE_PAGE, or returns NULL. They come in huge pages, which spare
 * the TLB, except the start of an owner's first region: a small server stays small. */
void *pages_map(size_t size, bool is_first);

/* The same in small pages, of any size. Give either back with munmap. */
void *pages_map_small(size_t size);

/* The same, for a table with room for far more than it is likely to hold. */
void *pages_reserve(size_t size);
