/* Prints one part of a saved state as the file that `tickyard ctl edit` takes. */
#pragma once

#include <cjson/cJSON.h>

#include "arguments.h"

/* The part is that of --module, or else the first that can be edited. The other parts and the
 * durable timers go to standard error. False after a report. */
bool saved_state_print(const cJSON *response, const arguments *given);
