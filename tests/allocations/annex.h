/* A module for the game to load while it runs, in two builds. */
#pragma once

#include <tickyard/tickyard.h>

enum { OP_VISIT_ANNEX = 9000 };

/* The second has retired all that the first has. */
extern const tyd_module_def annex_module, bare_annex_module;
