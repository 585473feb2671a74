/* One version of the data that a module shares among the cores. Each is appended to one list that
 * every core follows, so a single write makes it visible to all of them. */
#pragma once

#include <stdlib.h>

#include "catalog/catalog.h"

struct shared_version {
    _Atomic(struct shared_version *) next;
    _Atomic uint32_t holds;  /* on its data. Each core has one until that is replaced */
    _Atomic uint32_t passes; /* each core's, to the next; and one more for when the data has gone */
    uint32_t core;           /* that shared it */
    uint32_t generation;     /* of the first catalog whose code may see it */
    const struct module *module; /* NULL in the list's head, which is never freed */
    struct build *build;         /* that shared it, and stays loaded to free it */
    void *data;
};

/* What a core sees of one module's. */
struct shared_view {
    struct shared_version *held;
    const void *data; /* ahead of `held`, in the step that has shared it */
    uint64_t since;   /* the versions that the core had followed when it could first be read */
};

static inline void version_pass(struct shared_version *self) {
    if (self->module && atomic_fetch_sub(&self->passes, 1) == 1) free(self);
}

static inline void version_release(struct shared_version *self) {
    if (!self || atomic_fetch_sub(&self->holds, 1) > 1) return;
    if (self->build->def.free_shared) self->build->def.free_shared(self->data);
    hold_release(&self->build->holds);
    version_pass(self);
}
