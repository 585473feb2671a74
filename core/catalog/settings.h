/* Checks the settings given to a module against those that it declares. */
#pragma once

#include "catalog/catalog.h"

/* Gives a new build all that an earlier one has been given. False if memory runs out. */
bool settings_inherit(struct build *build, const struct build *earlier);

/* Adds what `load` gives, and works out each value. The build has its module. */
tyd_status settings_resolve(struct build *build, const tyd_load_def *load, tyd_error *error);
