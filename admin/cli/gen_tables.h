/* The part of `tickyard gen` that loads a game's modules, for their tables. */
#pragma once

#include "inputs.h"

/* `files` has one configuration at most, and any tables. */
void gen_tables(const inputs *files, const arguments *given, problems *faults);
