/* The folders that the command fills itself. */
#pragma once

#include "common/input/problems.h"

bool folder_is_empty(const char *path);

/* Writes a file, and first makes the last folder of its path if need be. */
void folder_write(const char *path, const char *name, const char *text, problems *faults);

/* Removes all that is in it. */
void folder_clear(const char *path);
