/* Starts the runtime's threads. */
#pragma once

#include <pthread.h>

/* Starts a thread that leaves asynchronous signals to the program's own. The name is cut to 15
 * bytes. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
