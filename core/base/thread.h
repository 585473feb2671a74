/* Starts the runtime's threads. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <tickyard/base.h>

/* Leaves SIGTERM and the like to the program's own threads. Returns the mask that this one had. */
sigset_t signals_block_asynchronous(void);

/* Starts a thread with those blocked. The name is cut to 15 bytes. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* The lowest address that this thread's stack can reach, or 8 MiB below its start if that is
 * higher. UINTPTR_MAX if the system does not say. */
uintptr_t thread_stack_floor(void);

void semaphore_wait(sem_t *semaphore);

/* Each is false at the deadline, which is on the monotonic clock. */
bool thread_join(pthread_t thread, tyd_time deadline);
bool mutex_lock_until(pthread_mutex_t *mutex, tyd_time deadline);
bool semaphore_wait_until(sem_t *semaphore, tyd_time deadline);
