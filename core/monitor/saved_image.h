/* Gets one persistent actor's image, without loading it. */
#pragma once

#include "monitor/query_all.h"
#include "persist/state.h"

typedef struct {
    const struct actor_type *type; /* the original, or NULL if no module has it */
    owned_bytes bytes;             /* the caller frees them, whatever the status */
} saved_image;

/* Fills in the rest of `state`. The errors of tyd_monitor_saved_state. */
tyd_status saved_image_read(saved_image *self, tyd_runtime *runtime, saved_state *state);
