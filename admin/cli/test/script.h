/* Runs a file of tests, in a Lua state of its own. */
#pragma once

#include "config.h"
#include "test/child.h"

typedef struct {
    config *settings; /* a test may change them */
    const char *path;
    uint64_t seed;
    size_t number; /* of the one to run, from 1. With 0, the result has each one's name on a line */
} test_case;

/* Its context is a test_case. After a failure, the result says why. */
child_fn script_run;
