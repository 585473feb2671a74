/* Paces Lua's incremental collector. */
#include "vm/collector.h"

#include "base/clock.h"

enum { ROOM_MIN = 256 << 10 };

/* Lua's own measures, which make one of its steps some tens of microseconds. */
enum { PAUSE = 200, STEP_MULTIPLIER = 100, STEP_SIZE_LOG = 8 };

enum { NANOSECONDS_FOR_NEW_BYTE = 2, SWEEP_SLICE_PART = 8 };

/* The heap may double, but should not reach its limit for garbage alone. */
static void rest(struct collector *self, const struct vm *vm) {
    size_t live = vm->heap.bytes, spare = vm->def.heap_limit - MIN(live, vm->def.heap_limit);
    size_t room = MAX(MIN(live, spare / 2), ROOM_MIN);
    *self = (struct collector){.threshold = live + room, .last_bytes = live + room};
}

void collector_init(struct collector *self, struct vm *vm) {
    lua_gc(vm->main, LUA_GCINC, PAUSE, STEP_MULTIPLIER, STEP_SIZE_LOG);
    rest(self, vm);
}

/* Marking ends with one piece that can't be cut, which goes again through every table that has
 * changed since it began. So it gets long slices, which leave game code little time to change any.
 * Whatever has been allocated lengthens a slice too, so that the collector keeps up. */
static bool take_steps(struct collector *self, struct vm *vm, tyd_duration longest) {
    size_t fresh = vm->heap.bytes - MIN(self->last_bytes, vm->heap.bytes);
    tyd_time began = clock_monotonic() + (tyd_duration)fresh * NANOSECONDS_FOR_NEW_BYTE;
    self->is_under_way = true;
    do {
        size_t before = vm->heap.bytes;
        if (lua_gc(vm->main, LUA_GCSTEP, 0)) return true;
        self->is_sweeping |= vm->heap.bytes + LUA_HEAP_SMALL * 8 < before;
    } while (clock_monotonic() - began < longest / (self->is_sweeping ? SWEEP_SLICE_PART : 1));
    self->last_bytes = vm->heap.bytes;
    return false;
}

/* How much there is to do depends on addresses, so in a simulation it must not add steps. */
bool collector_work(struct collector *self, struct vm *vm, tyd_duration longest) {
    if (vm->def.is_replayed) {
        lua_gc(vm->main, LUA_GCCOLLECT);
    } else if (!take_steps(self, vm, longest)) {
        return false;
    }
    rest(self, vm);
    return true;
}
