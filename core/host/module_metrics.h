/* The metrics that a module declares. */
#pragma once

#include "actor/catalog.h"

/* Checks them, and gives them cells past the catalog's, up to `*cells_end`. The caller frees
 * `module->metrics`. TYD_INVALID, TYD_EXISTS, TYD_UNSUPPORTED, TYD_NO_MEMORY. */
tyd_status module_metrics_resolve(const struct catalog *catalog, struct module *module,
                                  size_t *cells_end, tyd_error *error);
