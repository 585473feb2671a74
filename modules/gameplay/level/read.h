/* Makes a level from its source. It blocks. */
#pragma once

#include "level/level.h"
#include "level/source.h"

/* NULL after adding problems, or with none if the source's job gives up. */
struct level *level_read(const level_source *source, file_notes *files, problems *faults);
