/* A schema lists every field and enum value that any build has saved in one message. It is text,
 * with a line for each: its path of numbers, its type and its name, with tabs between. A field that
 * has been renamed has a line for each name. */
#pragma once

#include <tickyard/body.h>

#include "catalog/saved_part.h"

/* Writes `stored`, and then the lines that it lacks for a part's message. TYD_CONFLICT if the two
 * contradict each other. */
tyd_status schema_merge(tyd_bytes stored, const tyd_actor_def *def, tyd_writer *merged,
                        tyd_error *error);
