/* Makes and frees a core's Lua, and runs a build's code in it. */
#pragma once

#include "run/state.h"

/* `shard` may be NULL. NULL if memory runs out. */
struct lua_core *lua_core_new(struct shard *shard, vm_def def);
void lua_core_free(struct lua_core *self);

/* Runs the build's code, and pushes what it has declared. It may raise an error. */
void lua_core_declare(lua_State *L, struct lua_build *build);

/* Does that for a build that has been described, and gives it its image on this core. */
void lua_core_add_image(lua_State *L, struct lua_build *build);

/* Frees the images of builds that the runtime is done with. */
void lua_core_prune(struct lua_core *self);

/* After any Lua has run. */
static inline void lua_core_note_heap(struct lua_core *self) {
    counter_set(&self->shard->metrics.lua_bytes, self->vm.heap.bytes);
    self->interpreter.has_garbage = collector_is_due(&self->collector, &self->vm);
}
