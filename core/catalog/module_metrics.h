/* The metrics that a module declares. */
#pragma once

#include "catalog/catalog.h"

/* Checks them, and gives them cells past the catalog's, up to `*cells_end`.
 * TYD_INVALID, TYD_EXISTS, TYD_NO_MEMORY. */
tyd_status module_metrics_resolve(const struct catalog *catalog, struct module *module,
                                  const tyd_module_def *own, size_t *cells_end, tyd_error *error);

/* NULL if no module has one of that name. */
const struct module_metric *module_metrics_find(const struct catalog *catalog, const char *name);
