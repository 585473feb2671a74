/* A program that the demo runs, and can run again. Call these from a process with one thread. */
#pragma once

#include <sys/types.h>
#include <tickyard/base.h>

enum { NOBODY = 65534, CHILD_OUTPUT_ROOM = 8192 };

typedef struct {
    char name[24];
    char **words; /* the first is the program's path */
    size_t word_count;
    /* A service runs in this folder, with no environment and never as root, and its standard error
     * is caught too. NULL for a node. */
    const char *folder;
    const char *ready_text; /* in the line of its output that says so */
    int stop_signal;
    bool is_output_secret;

    pid_t pid; /* or 0 */
    int output;
    int status; /* from waitpid, once it has ended */
    bool is_ready;
    bool was_ready; /* ever */
    tyd_time restarts_at;
} child;

void child_add_word(child *self, const char *format, ...) TYD_PRINTF(2, 3);

/* Reports a failure. */
bool child_start(child *self);

/* The end of what it has written since it started or child_drop_output. Returns `text`. */
char *child_output(const child *self, char text[CHILD_OUTPUT_ROOM]);
void child_drop_output(const child *self);

/* True once for each end. */
bool child_has_just_ended(child *self);

/* Reports how. */
void child_report_end(const child *self, const char *sequel);

/* Signals them all, and kills those that are still there after `patience`. */
void children_stop(child *children, size_t count, tyd_duration patience);
