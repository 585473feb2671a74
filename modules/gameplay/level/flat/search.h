/* A* across a flat level: over a map's cells, or from corner to corner of plain walls. */
#pragma once

#include "level/flat/flat.h"

/* As a level's operations. */
bool flat_begin_search(const struct level *level, struct search **search, spot from, spot wanted);
bool flat_resume_search(struct search *search, int64_t *budget, struct path *path);
