/* Reads a configuration's JSON file. */
#pragma once

#include "config.h"

/* `path` must outlive the configuration. */
void config_file_read(config *into, const char *path, problems *faults);
