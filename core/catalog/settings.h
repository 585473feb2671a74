/* Checks the settings given to a module against those that it declares. */
#pragma once

#include <tickyard/runtime.h>

#include "catalog/catalog.h"

tyd_status settings_resolve(struct module *module, const tyd_module_def *own,
                            const tyd_load_def *load, tyd_error *error);
