/* Fills in a record's messages from an image that any earlier build may have written. */
#pragma once

#include "persist/state.h"

/* The part of a type that a stored one belongs to, or NULL if its module is not loaded. */
const struct actor_part *parts_find_owner(const struct persistence *shared,
                                          const struct actor_type *type, const image_part *stored);

/* Decodes the running actor's image with its present build, and runs `on_migrate` where that is
 * due, which its transaction must then commit. A failure is logged. */
tyd_status parts_decode(tyd_ctx *ctx, struct record *record);
