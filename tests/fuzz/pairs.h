/* A certificate and its key, made afresh for each run. */
#pragma once

#include "fuzz.h"

/* They last as long as the program. */
typedef struct {
    tyd_bytes cert, key;
} pair_files;

pair_files make_pair_files(bool is_der);
