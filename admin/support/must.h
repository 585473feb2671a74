/* Allocation for the command's own small needs. If memory runs out, the process exits. */
#pragma once

#include <tickyard/base.h>

/* Zeroed, and never NULL, even for no items. */
void *must_allocate(size_t count, size_t size);
void *must_resize(void *block, size_t size);

/* A string that the caller frees. */
char *must_format(const char *format, ...) TYD_PRINTF(1, 2);

/* For memory from another library: yields `block` unless it is NULL. */
void *must_have(void *block);
