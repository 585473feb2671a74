/* Makes the process fit to hold many sockets, however it was started, and starts it again. */
#pragma once

#include <stdbool.h>

/* Call it before opening anything. It replaces each word that has a URL's credentials by a copy,
 * and blots them out of the original, which every user of the machine can read. */
void process_prepare(char **words);

/* Runs the same command in this process, so that a supervisor sees no change. It returns only
 * after a failure, which it reports. */
void process_start_again(void);
bool process_has_started_again(void);
