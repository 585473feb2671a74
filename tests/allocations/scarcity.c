/* Stands in for glibc's allocator in the whole process, SQLite included. For one thread. */
#include "scarcity.h"

#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/check.h"

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

enum { BLOCKS_MAX = 4096, SLABS_MAX = 64, SITES_MAX = 1024, FRAMES_MAX = 24 };
enum { LOADER_SIZE = 256 << 10, POISON_MAX = 4096 };

static struct {
    bool is_watching;
    bool is_failing;
    bool lasts;
    uint64_t count;
    uint64_t first_failure;
    size_t mapped_bytes;
    size_t block_count;
    struct {
        void *address;
        void *caller;
    } blocks[BLOCKS_MAX];
    struct {
        const void *address;
        uint32_t reached;
    } slabs[SLABS_MAX];
} self;

/* Shared with the children, one of which makes the count. */
static struct site {
    void *caller;
    uint64_t last;
} * sites;

void scarcity_prepare(void) {
    sites = mmap(NULL, SITES_MAX * sizeof *sites, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(sites != MAP_FAILED);
}

void scarcity_begin(uint64_t first_failure, bool lasts) {
    void *frame;
    backtrace(&frame, 1); /* its first call allocates */
    self = (__typeof__(self)){true, true, lasts, .first_failure = first_failure};
}

bool scarcity_relieve(void) {
    if (!scarcity_has_struck() || !self.is_failing) return false;
    self.is_failing = false;
    return true;
}

void scarcity_end(void) {
    self.is_failing = false;
    if (!self.first_failure) sites[SITES_MAX - 1].last = self.count;
}

uint64_t scarcity_total(void) {
    return sites[SITES_MAX - 1].last;
}

bool scarcity_has_struck(void) {
    return self.first_failure && self.count >= self.first_failure;
}

bool scarcity_strikes(void) {
    if (!self.is_failing) return false;
    self.count++;
    if (!scarcity_has_struck()) return false;
    if (self.count == self.first_failure) {
        void *frames[FRAMES_MAX];
        backtrace_symbols_fd(frames, backtrace(frames, FRAMES_MAX), STDOUT_FILENO);
    }
    self.is_failing = self.lasts;
    errno = ENOMEM;
    return true;
}

bool scarcity_strikes_slab(const void *slab, uint32_t index) {
    size_t i = 0;
    while (self.slabs[i].address && self.slabs[i].address != slab) CHECK(++i < SLABS_MAX);
    self.slabs[i].address = slab;
    if (index < self.slabs[i].reached) return false;
    if (scarcity_strikes()) return true;
    self.slabs[i].reached = index + 1;
    return false;
}

static bool strikes_at(void *caller) {
    if (!self.is_failing || self.first_failure) return scarcity_strikes();
    size_t i = 0;
    while (sites[i].caller && sites[i].caller != caller) CHECK(++i < SITES_MAX - 1);
    sites[i].last = ++self.count;
    sites[i].caller = caller;
    return false;
}

bool scarcity_is_landmark(uint64_t number) {
    for (size_t i = 0; sites[i].caller; i++) {
        if (sites[i].last == number) return true;
    }
    return false;
}

/* The dynamic loader keeps some of what it takes for the life of the process. */
static void *note(void *block, void *caller) {
    bool is_loader = (uintptr_t)caller - getauxval(AT_BASE) < LOADER_SIZE;
    if (!block || !self.is_watching || is_loader) return block;
    CHECK(self.block_count < BLOCKS_MAX);
    self.blocks[self.block_count].address = block;
    self.blocks[self.block_count++].caller = caller;
    return block;
}

static void forget(uintptr_t block) {
    for (size_t i = self.block_count; block && i-- > 0;) {
        if ((uintptr_t)self.blocks[i].address != block) continue;
        self.blocks[i] = self.blocks[--self.block_count];
        return;
    }
}

bool scarcity_report_leaks(void) {
    self.is_watching = false;
    for (size_t i = 0; i < self.block_count; i++) {
        dprintf(STDOUT_FILENO, "leaked, from ");
        backtrace_symbols_fd(&self.blocks[i].caller, 1, STDOUT_FILENO);
    }
    if (self.mapped_bytes) dprintf(STDOUT_FILENO, "%zu bytes stay mapped\n", self.mapped_bytes);
    return self.block_count > 0 || self.mapped_bytes > 0;
}

EXPORTED void *malloc(size_t size) {
    return strikes_at(CALLER) ? NULL : note(glibc_malloc(size), CALLER);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return strikes_at(CALLER) ? NULL : note(glibc_calloc(count, size), CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return strikes_at(CALLER) ? NULL : note(glibc_memalign(alignment, size), CALLER);
}

EXPORTED void *realloc(void *block, size_t size) {
    if (size > 0 && strikes_at(CALLER)) return NULL;
    forget((uintptr_t)block);
    return note(glibc_realloc(block, size), CALLER);
}

/* The poison makes a use after this go wrong. */
EXPORTED void free(void *block) {
    if (block) memset(block, 0xa5, MIN(malloc_usable_size(block), (size_t)POISON_MAX));
    forget((uintptr_t)block);
    glibc_free(block);
}

static size_t in_pages(size_t size) {
    size_t page = getauxval(AT_PAGESZ);
    return (size + page - 1) / page * page;
}

EXPORTED void *mmap(void *address, size_t size, int access, int flags, int fd, off_t offset) {
    if (strikes_at(CALLER)) return MAP_FAILED;
    void *pages = (void *)syscall(SYS_mmap, address, size, access, flags, fd, offset);
    if (pages != MAP_FAILED && !(flags & MAP_FIXED)) self.mapped_bytes += in_pages(size);
    return pages;
}

/* SQLite calls it by this name. */
EXPORTED void *mmap64(void *address, size_t size, int access, int flags, int fd, off64_t offset) {
    return mmap(address, size, access, flags, fd, offset);
}

EXPORTED int munmap(void *address, size_t size) {
    self.mapped_bytes -= in_pages(size);
    return (int)syscall(SYS_munmap, address, size);
}

/* It splits a mapping, and the kernel limits those. */
EXPORTED int mprotect(void *address, size_t size, int access) {
    return strikes_at(CALLER) ? -1 : (int)syscall(SYS_mprotect, address, size, access);
}
