/* A short game in the arena, from start-up to the stop, which expects that memory may run out. */
#pragma once

#include <stdbool.h>

/* With its store in this empty folder. It aborts if the server does not behave. False if the
 * stop has timed out, so that some stop hooks never ran. */
bool play_game(const char *folder);
