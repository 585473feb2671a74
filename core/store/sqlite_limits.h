/* When the journal is used, and how far it grows. */
#pragma once

#include <stddef.h>

/* Zero is the default. */
typedef struct {
    size_t direct_changes; /* of a transaction, that don't start a journal */
    size_t journal_bytes;  /* written since the last fold began, at which the next does */
    size_t memory_bytes;   /* of pending changes, at which a fold begins */
} journal_limits;
