/* Fills in a record's messages from an image that any earlier build may have written. */
#pragma once

#include "persist/state.h"

/* The part of a type that a stored one belongs to, or NULL if its module is not loaded. */
const struct actor_part *parts_find_owner(const struct actor_type *type, const image_part *stored);

/* The same, but NULL too if the record leaves that part out. */
const struct actor_part *parts_find_owner_in(const struct record *record, const image_part *stored);

/* Decodes the running actor's image with its present build, and runs `on_migrate` where that is
 * due, which its transaction must then commit. A failure is logged. */
tyd_status parts_decode(tyd_ctx *ctx, struct record *record);

/* The same for one part that has been left out, as it starts in an actor that is live. */
tyd_status parts_take_in(tyd_ctx *ctx, struct record *record, size_t index);

/* Frees its message, of which the image has all that is to be kept. */
void parts_leave_out(struct record *record, size_t index);
