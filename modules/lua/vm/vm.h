/* One Lua state, and the budget of the code that runs in it. It knows nothing of actors. */
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <signal.h>
#include <tickyard/base.h>
#include <time.h>

#include "common/check.h"
#include "vm/heap.h"

/* What code may allocate between two waits. */
enum { VM_RUN_BYTES = 64 << 20 };

typedef enum { VM_SOUND, VM_OUT_OF_TIME, VM_OUT_OF_RUN_BYTES, VM_OUT_OF_HEAP } vm_fate;

typedef struct {
    tyd_duration timeout;
    size_t heap_limit;
    /* Time is counted in instructions. That is slower, but needs no signal, and can be replayed. */
    bool counts;
    bool is_replayed; /* nothing that code can see may depend on an address or on the clock */
    uint64_t seed;
} vm_def;

/* That of the code that is running. */
struct budget {
    lua_State *volatile thread; /* or NULL */
    volatile sig_atomic_t fate; /* a vm_fate. After any but the first, every instruction fails */
    volatile sig_atomic_t ticks_left;
    int64_t steps_left;
    tyd_time first_count; /* on the thread's CPU clock, or 0 */
    int64_t bytes_left;
    uintptr_t stack_floor; /* the lowest address at which a C function may call Lua */
};

struct vm {
    vm_def def;
    lua_State *main;
    struct budget budget;
    struct lua_heap heap;
    timer_t ticker;
    bool has_ticker;
};

/* It has no library. Its collector runs only when told to. False if memory runs out. */
bool vm_open(struct vm *self, vm_def def);
void vm_close(struct vm *self);

static inline struct vm *vm_of(lua_State *L) {
    return *(struct vm **)lua_getextraspace(L);
}

/* Gives code that is about to run or to go on `scale` times the usual budget. The stack that it is
 * on can reach down to `stack_bottom`. */
void vm_begin(struct vm *self, lua_State *thread, uintptr_t stack_bottom, int scale);

static inline void vm_end(struct vm *self) {
    self->budget.thread = NULL;
}

/* Says that another thread is about to run, or to go on, within the same budget. */
void vm_switch(lua_State *thread);

static inline bool vm_is_doomed(lua_State *L) {
    return vm_of(L)->budget.fate != VM_SOUND;
}

/* Whether a thread that has died of an error was doomed. Lua may have left its hooks off for good,
 * so it must run nothing more, not even by lua_resetthread. */
static inline bool vm_died_doomed(lua_State *thread) {
    return lua_gethookcount(thread) == 1;
}

/* For a loop in C, which no hook can reach: a step is about as long as an instruction. It raises
 * an error once the budget is spent. Call it at least once in every few thousand steps. */
void vm_spend(lua_State *L, int64_t steps);

/* Pushes "file:line: " of the innermost Lua function, or "". */
void vm_push_place(lua_State *L);

/* As luaL_error, with that place. */
_Noreturn void vm_raise(lua_State *L, const char *format, ...);

/* For a C function that calls Lua or itself. It raises an error unless 80 KiB of stack are left. */
void vm_check_stack(lua_State *L);
