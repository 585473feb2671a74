/* Stops code that has run out of time or memory. A hook on every instruction would halve Lua's
 * speed, so a timer on the thread's CPU time sets one only when it is needed. */
#include "vm/vm.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"

/* Debuggers pass it on without stopping. */
#define TICK_SIGNAL SIGVTALRM

enum { TICKS_IN_TIMEOUT = 4, STEPS_IN_COUNT = 1000, NANOSECONDS_IN_STEP = 10 };
enum { COUNTING_SLACK = 200 };
enum { STACK_RESERVE = 80 << 10 };

/* What code may take when the heap is at its limit, so that only the greedy is stopped. */
enum { BYTES_WHEN_FULL = 64 << 10 };

static _Thread_local struct vm *ticking;

void vm_push_place(lua_State *L) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline <= 0) continue;
        lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
        return;
    }
    lua_pushliteral(L, "");
}

void vm_raise(lua_State *L, const char *format, ...) {
    vm_push_place(L);
    va_list values;
    va_start(values, format);
    lua_pushvfstring(L, format, values);
    va_end(values);
    lua_concat(L, 2);
    lua_error(L);
    __builtin_unreachable();
}

static void raise_fate(lua_State *L) {
    const struct vm *self = vm_of(L);
    if (self->budget.fate == VM_OUT_OF_TIME)
        vm_raise(L, "stopped at the limit lua_timeout_ms: it has run for %d ms with no wait",
                 (int)(self->def.timeout / TYD_MS(1)));
    if (self->budget.fate == VM_OUT_OF_RUN_BYTES)
        vm_raise(L, "stopped: it has taken %d MiB of memory with no wait", VM_RUN_BYTES >> 20);
    vm_raise(L, "stopped at the limit lua_bytes: the heap has over %d MiB",
             (int)(self->def.heap_limit >> 20));
}

static void on_count(lua_State *L, lua_Debug *where);

/* No pcall can get past a hook that fails at every instruction. A signal's handler may call this.
 */
static void doom(struct vm *self, vm_fate fate) {
    if (self->budget.fate == VM_SOUND) self->budget.fate = (sig_atomic_t)fate;
    lua_sethook(self->budget.thread, on_count, LUA_MASKCOUNT, 1);
}

void vm_spend(lua_State *L, int64_t steps) {
    struct vm *self = vm_of(L);
    if (!self->budget.thread) return;
    if (self->def.counts && (self->budget.steps_left -= steps) < 0) doom(self, VM_OUT_OF_TIME);
    if (UNLIKELY(self->budget.fate != VM_SOUND)) raise_fate(L);
}

/* One instruction can compare megabytes, so a count alone might let a loop run for hours. */
static bool is_far_overdue(struct vm *self) {
    tyd_time now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (self->budget.first_count == 0) self->budget.first_count = now;
    return (now - self->budget.first_count) / COUNTING_SLACK > self->def.timeout;
}

static void on_count(lua_State *L, lua_Debug *where) {
    struct vm *self = vm_of(L);
    if (self->budget.thread && is_far_overdue(self)) doom(self, VM_OUT_OF_TIME);
    vm_spend(L, lua_gethookcount(L));
}

void vm_check_stack(lua_State *L) {
    if ((uintptr_t)__builtin_frame_address(0) < vm_of(L)->budget.stack_floor)
        luaL_error(L, "C stack overflow");
}

void vm_switch(lua_State *thread) {
    struct vm *self = vm_of(thread);
    if (self->def.counts) {
        if (lua_gethookcount(thread) != STEPS_IN_COUNT)
            lua_sethook(thread, on_count, LUA_MASKCOUNT, STEPS_IN_COUNT);
    } else if (UNLIKELY(lua_gethookmask(thread))) {
        lua_sethook(thread, NULL, 0, 0);
    }
    self->budget.thread = thread;
    if (UNLIKELY(self->budget.fate != VM_SOUND)) doom(self, (vm_fate)self->budget.fate);
}

static void on_tick(int number) {
    struct vm *self = ticking;
    if (self && self->budget.thread && self->budget.ticks_left-- <= 0) doom(self, VM_OUT_OF_TIME);
}

/* On the thread that runs the code, which may not be the one that has made the state. */
static NOINLINE void start_ticking(struct vm *self) {
    ticking = self;
    sigaction(TICK_SIGNAL,
              &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_ONSTACK},
              NULL);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, TICK_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
    event._sigev_un._tid = gettid();
    self->has_ticker = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self->ticker) == 0;
    self->def.counts = !self->has_ticker;
    tyd_duration period = self->def.timeout / TICKS_IN_TIMEOUT;
    struct timespec each = time_to_timespec(period);
    if (self->has_ticker) timer_settime(self->ticker, 0, &(struct itimerspec){each, each}, NULL);
}

void vm_begin(struct vm *self, lua_State *thread, uintptr_t stack_bottom, int scale) {
    if (UNLIKELY(!self->has_ticker && !self->def.counts)) start_ticking(self);
    struct budget *budget = &self->budget;
    budget->thread = NULL;
    budget->fate = VM_SOUND;
    budget->ticks_left = TICKS_IN_TIMEOUT * scale;
    budget->steps_left = self->def.timeout / NANOSECONDS_IN_STEP * scale;
    budget->first_count = 0;
    budget->bytes_left = (int64_t)VM_RUN_BYTES * scale;
    budget->stack_floor = stack_bottom + STACK_RESERVE;
    vm_switch(thread);
}

/* A refusal has Lua collect all its garbage at once. So code that goes past a limit gets its block,
 * and is stopped at its next instruction, unless the block is a huge one. */
static NOINLINE bool may_overdraw(struct vm *self, size_t growth) {
    size_t limit = self->def.heap_limit, after = self->heap.bytes + growth;
    int64_t left = self->budget.bytes_left;
    bool is_modest = left > VM_RUN_BYTES - BYTES_WHEN_FULL && after < limit + limit / 4;
    if (left < 0 || !is_modest) doom(self, left < 0 ? VM_OUT_OF_RUN_BYTES : VM_OUT_OF_HEAP);
    return left > -VM_RUN_BYTES && after < limit + limit / 4 + VM_RUN_BYTES;
}

static FLATTEN void *resize(void *context, void *block, size_t old_size, size_t size) {
    struct vm *self = context;
    if (size == 0 && !block) return NULL; /* as for each table's empty array */
    size_t before = block ? old_size : 0;
    if (self->budget.thread) {
        self->budget.bytes_left -= (int64_t)MIN(size, INT64_MAX / 8) - (int64_t)before;
        bool is_over =
            self->budget.bytes_left < 0 || self->heap.bytes + size - before > self->def.heap_limit;
        if (UNLIKELY(is_over) && size > before && !may_overdraw(self, size - before)) return NULL;
    }
    return lua_heap_resize(&self->heap, block, old_size, size);
}

bool vm_open(struct vm *self, vm_def def) {
    *self = (struct vm){.def = def};
    lua_heap_init(&self->heap, def.is_replayed);
    if (!(self->main = lua_newstate(resize, self))) {
        lua_heap_free(&self->heap);
        return false;
    }
    *(struct vm **)lua_getextraspace(self->main) = self;
    lua_gc(self->main, LUA_GCSTOP);
    return true;
}

void vm_close(struct vm *self) {
    vm_end(self);
    if (self->has_ticker) timer_delete(self->ticker);
    if (ticking == self) ticking = NULL;
    lua_close(self->main);
    lua_heap_free(&self->heap);
}
