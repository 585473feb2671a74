/* What a reload may change. Each check returns TYD_CONFLICT for a change that needs a restart. */
#pragma once

#include "catalog/catalog.h"

/* What the module declares of itself. */
tyd_status compatibility_of_module(const tyd_module_def *earlier, const tyd_module_def *later,
                                   tyd_error *error);

/* Types and exports. `later` has its slots. */
tyd_status compatibility_of_code(const struct catalog *earlier, const struct catalog *later,
                                 tyd_error *error);
