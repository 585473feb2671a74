/* A runtime's listeners, from outside the cores. */
#pragma once

#include "runtime/runtime.h"

/* Of each certificate that is out of date, or soon will be. */
void listeners_log_warnings(tyd_runtime *runtime);
