/* A stack of its own, and the switch to it and back. swapcontext costs a system call each way. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/sanitizers.h"
#include "common/check.h"

/* Where a stack left off. */
typedef struct {
    void *stack_pointer;
    void *frame_pointer;
    uintptr_t next_instruction;

    /* For the sanitizers. */
    const void *bottom;
    size_t size;
    void *fake_stack;
    void *thread_fiber;
} resume_point;

typedef struct coroutine {
    resume_point own;
    resume_point caller;
    void (*run)(struct coroutine *self); /* never returns */
    char *mapping;                       /* a guard, then the stack */
    size_t mapping_size;
} coroutine;

/* `stagger` is any number that differs between coroutines. False if memory runs out. */
bool coroutine_init(coroutine *self, size_t stack_size, size_t stagger, void (*run)(coroutine *));

/* It may be suspended anywhere. */
void coroutine_free(coroutine *self);

/* Whether an address is just past the end of its stack. */
bool coroutine_guards(const coroutine *self, const void *address);

/* Every register is declared lost, so the compiler saves only those that are live. Being inline,
 * with no call or return, it leaves the CPU's prediction of returns intact. A new stack's first
 * function gets `from` and `to` as its arguments. */
static ALWAYS_INLINE void switch_stacks(resume_point *from, resume_point *to) {
#if defined(__x86_64__)
    __asm__ volatile("leaq 1f(%%rip), %%rax\n\t"
                     "movq %%rsp, 0(%0)\n\t"
                     "movq %%rbp, 8(%0)\n\t"
                     "movq %%rax, 16(%0)\n\t"
                     "movq 0(%1), %%rsp\n\t"
                     "movq 8(%1), %%rbp\n\t"
                     "jmpq *16(%1)\n"
                     "1:\tendbr64"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
                       "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                       "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1",
                       "k2", "k3", "k4", "k5", "k6", "k7",
#endif
                       "memory", "cc");
#elif defined(__aarch64__)
    register resume_point *x0 __asm__("x0") = from;
    register resume_point *x1 __asm__("x1") = to;
    __asm__ volatile("adr x16, 1f\n\t"
                     "mov x17, sp\n\t"
                     "stp x17, x29, [%0]\n\t"
                     "str x16, [%0, #16]\n\t"
                     "ldp x17, x29, [%1]\n\t"
                     "ldr x16, [%1, #16]\n\t"
                     "mov sp, x17\n\t"
                     "mov x30, xzr\n\t"
                     "br x16\n"
                     "1:\thint #38" /* bti jc */
                     : "+r"(x0), "+r"(x1)
                     :
                     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                       "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24",
                       "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6",
                       "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
                       "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28",
                       "v29", "v30", "v31", "memory", "cc");
#else
#error "Awaiting needs x86-64 or aarch64."
#endif
}

/* Tells the sanitizers that a switch from `other` to `own` is over. */
static ALWAYS_INLINE void finish_switch(resume_point *own, resume_point *other) {
#if HAS_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(own->fake_stack, &other->bottom, &other->size);
#endif
}

/* A sanitizer may keep a register for itself, which is safe only across a call. */
#if HAS_ADDRESS_SANITIZER || HAS_THREAD_SANITIZER
static NOINLINE __attribute__((unused, no_sanitize("address", "thread"))) void
#else
static ALWAYS_INLINE void
#endif
transfer(resume_point *from, resume_point *to) {
#if HAS_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&from->fake_stack, to->bottom, to->size);
#endif
#if HAS_THREAD_SANITIZER
    from->thread_fiber = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->thread_fiber, 0);
#endif
    switch_stacks(from, to);
    finish_switch(from, to);
}

/* Runs it until it yields. */
static ALWAYS_INLINE void coroutine_resume(coroutine *self) {
    transfer(&self->caller, &self->own);
}

static ALWAYS_INLINE void coroutine_yield(coroutine *self) {
    transfer(&self->own, &self->caller);
}
