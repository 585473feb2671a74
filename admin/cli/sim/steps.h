/* A scenario's steps. */
#pragma once

#include "sim/scenario.h"

/* Once the units have been read. */
void steps_read(scenario *story, const document *file, const cJSON *steps);
