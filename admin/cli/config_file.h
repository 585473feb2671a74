/* Reads a configuration's JSON. */
#pragma once

#include "config.h"
#include "document.h"

/* `root` may be NULL. */
void config_file_read(config *into, const document *file, const cJSON *root);

/* The value of a "modules" key, which a scenario may have too. */
void config_file_read_modules(config *into, const document *file, const cJSON *modules);
