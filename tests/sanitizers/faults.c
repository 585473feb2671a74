/* One fault of each kind that the sanitizers look for. */
#include "faults.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static volatile int shared = INT_MAX;
static char *volatile block;

/* The sanitizer can miss two writes at the same instant. These take turns, by a flag that orders
 * nothing. */
static atomic_bool is_written;

static void *write_first(void *unused) {
    shared = 0;
    atomic_store_explicit(&is_written, true, memory_order_relaxed);
    return NULL;
}

static void *write_second(void *unused) {
    while (!atomic_load_explicit(&is_written, memory_order_relaxed)) continue;
    shared = 1;
    return NULL;
}

/* On a thread of its own, whose stack is gone by the time that leaks are looked for. */
static void *lose_block(void *unused) {
    block = malloc(1);
    block = NULL;
    return NULL;
}

static void beside(void *(*other)(void *), void *(*own)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, other, NULL) != 0) return;
    if (own) own(NULL);
    pthread_join(thread, NULL);
}

void commit_fault(void) {
    const char *fault = getenv("FAULT");
    if (!fault) return;
    if (strcmp(fault, "overrun") == 0) {
        block = malloc(1);
        block[strlen(fault)] = 0;
    }
    if (strcmp(fault, "leak") == 0) beside(lose_block, NULL);
    if (strcmp(fault, "overflow") == 0) shared++;
    if (strcmp(fault, "race") == 0) beside(write_first, write_second);
}
