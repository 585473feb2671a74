/* The flag --connect, of the commands that are clients. */
#pragma once

#include "config.h"

#define CONNECT_FLAG \
    { "--connect", "HOST:PORT", "The server's game address (" DEFAULT_LISTEN ")" }

endpoint connect_flag_read(const arguments *given, problems *faults);
