/* Zeroed memory straight from the kernel. */
#include "base/pages.h"

#include <stdint.h>

void *pages_map(size_t size, bool is_first) {
    char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) return NULL;

    size_t lead = -(uintptr_t)mapped & (HUGE_PAGE - 1);
    char *pages = mapped + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(pages + size, HUGE_PAGE - lead);

    size_t small = is_first ? HUGE_PAGE : 0;
    madvise(pages, small, MADV_NOHUGEPAGE);
    madvise(pages + small, size - small, MADV_HUGEPAGE);
    return pages;
}

void *pages_map_small(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}
