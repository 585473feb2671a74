/* Lists of names and of numbers. */
#pragma once

#include "table/value.h"

/* Fills the field with the items of a cell, and of those that follow it. */
void list_read(const reading *self, const cell *first);
