/* The flags with which `talk` and `bots` learn a game's requests. */
#pragma once

#include "arguments.h"
#include "requests/vocabulary.h"

extern const flag schema_flags[];

/* From the files of --schema, or else from the console of --admin. With neither, a server at the
 * default address is asked through the default console, if that answers. Free it either way. */
vocabulary schema_flags_read(const arguments *given, problems *faults);
