/* Whether a secret may be printed. */
#pragma once

#include <stdbool.h>

/* False for the journal, and for a file that other users can read. */
bool output_is_private(int fd);
