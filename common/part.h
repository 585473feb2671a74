/* What not every game needs is a library of its own, so that the others do not link it. */
#pragma once

#include <tickyard/status.h>

/* Defines the one symbol that a part exports, a struct of functions. */
#define PART(type)                                                     \
    extern __attribute__((visibility("default"))) const type tyd_part; \
    const type tyd_part

/* Of something in the folder "tickyard" beside this library, cut to fit. Returns `path`.
 */
char *part_path(const char *name, char *path, size_t room);

/* Loads a file of that folder, such as "nats.so", for good. NULL after an error. */
const void *part_load(const char *file, tyd_error *error);
