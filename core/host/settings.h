/* Checks the settings given to a module against those that it declares. */
#pragma once

#include <tickyard/runtime.h>

#include "actor/catalog.h"

/* Call settings_free whatever the result. */
tyd_status settings_resolve(struct module *module, const tyd_load_def *load, tyd_error *error);
void settings_free(struct module *module);
