/* Reloads the modules, tables and certificates whose files have changed. */
#pragma once

#include "module_watch.h"

typedef struct {
    tyd_runtime *runtime;
    module_watch modules;
    watched tables;
    watched certificates;
} watch;

/* `settings` must outlast it. */
watch watch_of(tyd_runtime *runtime, const config *settings);
void watch_free(watch *self);

/* Reloads what has changed, and has then stayed the same since the look before. */
void watch_look(watch *self);

/* Reloads together the modules whose files have changed, and then the tables and the
 * certificates. */
void watch_reload_now(watch *self);
