/* Reads a text file as any editor may have saved it. */
#pragma once

#include "common/input/problems.h"

typedef struct {
    const char *path;
    tyd_bytes bytes;       /* if it has data, that is read in place of the file */
    bool guesses_encoding; /* of what has no mark and is not UTF-8, as spreadsheets write */
    bool *has_guessed;     /* optional: set if it does */
} text_source;

/* Returns the text, which the caller frees: valid UTF-8, with no byte-order mark or zero byte, and
 * "\n" between lines. The file may be a pipe, of up to 64 MiB. NULL after adding a problem. */
char *text_read(text_source source, problems *faults);
