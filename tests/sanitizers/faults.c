/* One fault of each kind that the sanitizers look for. */
#include "faults.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile int shared = INT_MAX;
static char *volatile block;

static void *write_shared(void *unused) {
    shared = 0;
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
    if (strcmp(fault, "race") == 0) beside(write_shared, write_shared);
}
