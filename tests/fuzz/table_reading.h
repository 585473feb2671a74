/* Reads a file for buffs, monsters, or a table with an integer key and every kind of column, and
 * checks what is accepted. */
#pragma once

#include "fuzz.h"

void table_reading_set_up(void);
void table_reading_run(tyd_bytes input);
