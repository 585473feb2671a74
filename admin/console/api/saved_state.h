/* What showing a saved state shares with editing one. */
#pragma once

#include "exchange.h"

/* Why a part can't be edited, as words that can follow "it", or NULL. */
const char *part_obstacle(const part_row *part);
