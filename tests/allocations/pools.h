/* Included ahead of each file in a second build of the runtime. A pool seldom asks the system for
 * more, and any of its callers may be the one that finds it empty. Here each can be. */
#pragma once

#include "base/heap.h"
#include "base/pool.h"
#include "base/registry.h"
#include "scarcity.h"

#define heap_take(self, size) (scarcity_strikes() ? NULL : heap_take(self, size))
#define pool_take(self) (scarcity_strikes() ? NULL : pool_take(self))
#define pool_give(self, block)                                        \
    ((void)(self), (void)(block)) /* so none ever has a block at hand \
                                   */
#define registry_add(self, index) (scarcity_strikes() ? NULL : registry_add(self, index))
#define slab_reach(self, index) (!scarcity_strikes_slab(self, index) && slab_reach(self, index))
