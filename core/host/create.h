/* Makes and frees a runtime. */
#pragma once

#include "runtime/runtime.h"

/* `virtual_now` is a simulation's clock, or NULL. */
tyd_status runtime_create(const tyd_runtime_def *def, const struct driver *driver,
                          const tyd_time *virtual_now, tyd_runtime **made, tyd_error *error);
