/* A file that the generators write. */
#pragma once

#include <stdio.h>

#include "common/input/problems.h"

/* Those that lead to the last name. A failure shows when something is written there. */
void output_make_folders(char *path);

/* It makes the folders too. NULL is for output_close to report. */
FILE *output_open(char *path);
void output_close(FILE *out, const char *path, problems *faults);
