/* Puts a level that has been accepted to use. */
#pragma once

#include "level/level.h"

/* Checks places, lines and paths between points that follow from the seed, and frees it. */
void stroll_about(struct level *level, uint64_t seed);
