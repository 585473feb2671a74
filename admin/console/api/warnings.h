/* What is wrong, in plain words. */
#pragma once

#include "exchange.h"

/* Adds `warnings`, the worst first, and `reloads_done`. It waits for no core. */
void warnings_write(tyd_console *console, json status);
