/* Checks JSON as people type it, and leaves text that cJSON reads without surprises. */
#pragma once

#include "common/input/problems.h"

/* Where one value is in the text. */
typedef struct {
    int line; /* of its key, if it has one */
    uint32_t offset;
} json_mark;

/* Blanks out the comments and trailing commas in `text`, which comes from text_read. Returns
 * a mark for each value in the order that they begin, which the caller frees, or NULL after adding
 * a problem. */
json_mark *json_syntax_check(char *text, const char *path, problems *faults);

/* The length of the number or bare word at the start of `text`. */
size_t json_word_size(const char *text);

/* Where the spaces and comments at the start of `text` end. */
const char *json_skip_gaps(const char *text);
