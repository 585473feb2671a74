/* Decides when a state's garbage is collected, and does that a slice at a time. */
#pragma once

#include "vm/vm.h"

struct collector {
    size_t threshold;  /* of the heap, at which the next collection begins */
    size_t last_bytes; /* at the end of the last slice */
    bool is_under_way;
    bool is_sweeping;
};

void collector_init(struct collector *self, struct vm *vm);

static inline bool collector_is_due(const struct collector *self, const struct vm *vm) {
    return self->is_under_way || vm->heap.bytes > self->threshold;
}

/* Works for about `longest`, while no Lua runs. True if that has ended a collection. */
bool collector_work(struct collector *self, struct vm *vm, tyd_duration longest);
