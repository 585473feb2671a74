/* The metrics that a module declares. */
#pragma once

#include "catalog/catalog.h"

/* Checks a build's against those of the modules before it. If it is new, it gives them their cells:
 * the same as any earlier build's that were alike. TYD_INVALID, TYD_EXISTS, TYD_LIMIT,
 * TYD_NO_MEMORY. */
tyd_status module_metrics_resolve(struct catalog *catalog, struct build *build, tyd_error *error);

/* NULL if no module has one of that name. */
const struct module_metric *module_metrics_find(const struct catalog *catalog, const char *name);
