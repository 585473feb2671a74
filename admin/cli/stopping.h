/* Stops a runtime, and meanwhile keeps systemd from cutting that short. */
#pragma once

#include <tickyard/runtime.h>

tyd_status stop_in_good_time(tyd_runtime *runtime, tyd_error *error);
