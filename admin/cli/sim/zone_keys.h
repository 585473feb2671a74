/* A scenario's "zone". */
#pragma once

#include <tickyard/zone.h>

#include "document.h"

void zone_keys_read(tyd_zone_def *zone, const document *file, const cJSON *object);
void zone_keys_free(tyd_zone_def *zone);
