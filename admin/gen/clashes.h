/* Finds the names in a valid schema that would make code which does not compile. */
#pragma once

#include "schema/names.h"

void clashes_find(schema *all, language which, problems *faults);
