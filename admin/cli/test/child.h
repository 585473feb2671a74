/* Runs a function in a process of its own, so that a crash or a hang ends nothing else. */
#pragma once

#include <stdio.h>
#include <tickyard/base.h>

enum { LOG_KEPT = 4096 };

/* It gets an empty folder, which is then removed, and returns its exit status. */
typedef int child_fn(void *context, const char *folder, FILE *result);

typedef struct {
    child_fn *run;
    void *context;
    tyd_duration timeout;
    bool shows_log; /* as it comes, in place of keeping it */
} child_def;

typedef struct {
    int status;   /* EXIT_FAILURE after a crash, or at the timeout */
    char *result; /* or why it has none. The caller frees it */
    /* The last whole lines of its standard output and error. */
    char log[LOG_KEPT + 1];
} child_outcome;

void child_run(child_def def, child_outcome *outcome);
