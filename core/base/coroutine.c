/* Maps and frees a coroutine's stack. */
#include "base/coroutine.h"

#include <sys/mman.h>

/* Code that is built without stack probes can step over a guard that is narrower than its frame.
 * The tops of stacks are staggered, or they would all fall in one set of the cache. */
enum { LARGEST_PAGE = 64 << 10, GUARD_SIZE = 1 << 20, STAGGER_STEP = 128, STAGGERS = 16 };

static _Noreturn void begin(resume_point *caller, resume_point *own) {
    finish_switch(own, caller);
    coroutine *self = CONTAINER_OF(own, coroutine, own);
    self->run(self);
    check_failed(__FILE__, __LINE__, "a coroutine never returns");
}

bool coroutine_init(coroutine *self, size_t stack_size, size_t stagger, void (*run)(coroutine *)) {
    stack_size = (stack_size + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE;
    *self = (coroutine){.run = run, .mapping_size = GUARD_SIZE + stack_size};
    self->mapping = mmap(NULL, self->mapping_size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (self->mapping == MAP_FAILED) return false;
    if (mprotect(self->mapping, GUARD_SIZE, PROT_NONE) != 0) {
        munmap(self->mapping, self->mapping_size);
        return false;
    }

    char *top = self->mapping + self->mapping_size - stagger % STAGGERS * STAGGER_STEP;
#if defined(__x86_64__)
    top -= sizeof(void *); /* where a call would have put its return address, which is 0 here */
#endif
    self->own = (resume_point){.stack_pointer = top,
                               .next_instruction = (uintptr_t)begin,
                               .bottom = self->mapping + GUARD_SIZE,
                               .size = stack_size};
#if HAS_THREAD_SANITIZER
    self->own.thread_fiber = __tsan_create_fiber(0);
#endif
    return true;
}

void coroutine_free(coroutine *self) {
#if HAS_ADDRESS_SANITIZER
    __asan_unpoison_memory_region(self->mapping, self->mapping_size);
#endif
#if HAS_THREAD_SANITIZER
    __tsan_destroy_fiber(self->own.thread_fiber);
#endif
    munmap(self->mapping, self->mapping_size);
}

bool coroutine_guards(const coroutine *self, const void *address) {
    return (uintptr_t)address - (uintptr_t)self->mapping < GUARD_SIZE;
}
