/* The definition of a table that is declared in Lua. */
#pragma once

#include "game/exports.h"

/* Makes a tyd_table_def. */
export_reader columns_read;
