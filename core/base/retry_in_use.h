/* A server that has been killed holds its ports and its lock until the kernel has torn it down, and
 * an io_uring's files for a moment longer. So whoever finds one taken tries again for a while. */
#pragma once

#include <stdbool.h>
#include <unistd.h>

enum { IN_USE_PAUSE_US = 10000, IN_USE_TRIES = 200 };

/* Pauses before another try, or is false after the last. `tries` starts at 0. */
static inline bool retry_in_use(int *tries) {
    if (++*tries > IN_USE_TRIES) return false;
    usleep(IN_USE_PAUSE_US);
    return true;
}
