/* What is wrong, in plain words. */
#pragma once

#include "exchange.h"

/* The worst first. It waits for no core. */
void warnings_write(tyd_console *console, json array);
