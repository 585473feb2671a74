/* The store's faults fill the log, so only that of a seed that aborts is shown. */
#pragma once

#include <stdint.h>

void keep_log(void);
void restore_log(void);

/* Drops what earlier seeds have logged. */
void begin_log(uint64_t seed);
