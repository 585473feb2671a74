/* Reads a text file as any editor may have saved it. */
#pragma once

#include "common/input/problems.h"

#define DEFAULT_ENCODING "UTF-8"

typedef struct {
    const char *path;
    tyd_bytes bytes; /* if it has data, that is read in place of the file */
    /* Of a file with no byte-order mark, by iconv's name. NULL for a kind of file that has no such
     * setting, and is UTF-8. */
    const char *encoding;
} text_source;

/* Returns the text, which the caller frees: valid UTF-8, with no byte-order mark or zero byte, and
 * "\n" between lines. The file may be a pipe, of up to 64 MiB. NULL after adding a problem. */
char *text_read(text_source source, problems *faults);

/* The bytes as they are, within the same bound, for the caller to free. Their data is NULL after
 * adding a problem. */
tyd_bytes file_read(text_source source, problems *faults);

/* By how it starts. Workbooks are, old and new. */
bool file_is_archive(tyd_bytes bytes);

/* Makes every line end in "\n". */
void text_unify_lines(char *text);

/* False after adding a problem. */
bool text_check_encoding(const char *name, problems *faults);
