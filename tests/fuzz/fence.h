/* Keeps inputs from the world outside. While one runs, the product aborts rather than open a
 * socket, a library or a file. It finds no host's name, and has no store to back up. */
#pragma once

#include <stdbool.h>

extern _Thread_local bool fence_is_up;

void fence_prepare(void);
