/* Stops a runtime, by leading its cores through the phases of shutdown. */
#pragma once

#include "runtime/runtime.h"

/* The cores pass through the phases before `first` without a pause. TYD_TIMEOUT. */
tyd_status shut_down(tyd_runtime *runtime, runtime_phase first, tyd_error *error);
