/* Starts the runtime's threads. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Starts a thread that leaves asynchronous signals to the program's own. The name is cut to 15
 * bytes. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* False if the thread has not ended by `until`, on the wall clock. NULL waits for ever. */
bool thread_join(pthread_t thread, const struct timespec *until);

void semaphore_wait(sem_t *semaphore);
