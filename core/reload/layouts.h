/* Keeps new code from running on state that has another layout. */
#pragma once

#include "catalog/catalog.h"

/* For a catalog that has its slots. TYD_CONFLICT, TYD_FAILED, TYD_NO_MEMORY. */
tyd_status layouts_compare(const struct catalog *earlier, const struct catalog *later,
                           tyd_error *error);
