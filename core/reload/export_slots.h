/* Game code holds the indexes of exports, and timers those of works. So each name keeps its index
 * for the whole run, and has it again if it comes back. */
#pragma once

#include "catalog/catalog.h"

/* After slots_assign. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status export_slots_assign(struct catalog *self, const struct catalog *earlier,
                               tyd_error *error);
