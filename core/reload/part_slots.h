/* Each part of a type keeps its index, and the place of its state, from one catalog to the next. */
#pragma once

#include "catalog/catalog.h"

/* `was` is the earlier catalog's type, or else the original. `places` gets the new index of each
 * part as it was built. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status part_slots_assign(struct actor_type *type, const struct actor_type *was,
                             uint8_t places[PARTS_MAX], tyd_error *error);

/* Whether a reload may move the type's own state, which it can't where other parts point into it.
 */
bool type_state_may_move(const struct actor_type *was, const struct actor_type *is);
