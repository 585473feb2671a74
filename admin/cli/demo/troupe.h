/* Bots that play the arena over real sockets, and come and go as players do. */
#pragma once

#include <tickyard/status.h>

/* Plays until `stop_fd` is readable. A bot that fails comes back later, and the first failure is
 * reported. TYD_INVALID, TYD_FAILED. */
tyd_status troupe_play(const char *address, size_t count, int stop_fd, tyd_error *error);
