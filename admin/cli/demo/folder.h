/* The temporary folder of the demo's services, which only their user can enter. */
#pragma once

#include <stdbool.h>

/* Its path, for the caller to free, or NULL after a report. */
char *demo_folder_create(void);

/* Reports a failure. */
bool demo_folder_write(const char *folder, const char *name, const char *text);

void demo_folder_remove(const char *folder);
