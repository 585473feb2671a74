/* Checks the settings given to a module against those that it declares. */
#pragma once

#include "catalog/catalog.h"

/* Gives a new build all that an earlier one has been given. False if memory runs out. */
bool settings_inherit(struct build *build, const struct build *earlier);

/* Gives a new build the source's values for the settings that `earlier`, which may be NULL, does
 * not declare, and that `load` does not give. The build has its module and its path. */
tyd_status settings_take_added(struct build *build, const struct build *earlier,
                               const tyd_load_def *load, tyd_setting_source source,
                               tyd_error *error);

/* Adds what `load` gives, and works out each value. The build has its module. */
tyd_status settings_resolve(struct build *build, const tyd_load_def *load, tyd_error *error);
