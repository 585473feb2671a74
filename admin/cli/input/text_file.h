/* Reads a text file as any editor may have saved it. */
#pragma once

#include "report.h"

/* Returns the text, which the caller frees: valid UTF-8, with no byte-order mark or zero byte, and
 * "\n" between lines. The file may be a pipe, of up to 64 MiB. NULL after adding a problem. */
char *text_file_read(const char *path, problems *faults);
