/* Reads the configuration's file again, for the settings that a new build adds. */
#pragma once

#include "config.h"

typedef struct {
    tyd_runtime *runtime;
    const config *first; /* as the server started with it */
    config latest;
    char *folder;
} config_source;

/* It and `first` must outlast the runtime. */
void config_source_attach(config_source *self, tyd_runtime *runtime, const config *first);
void config_source_free(config_source *self);
