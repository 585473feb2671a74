/* Names the code at an address. */
#pragma once

#include <stddef.h>

/* Such as "survey+0x1c (build/scout.so+0x123c)"; the second offset is one that addr2line takes.
 * It allocates nothing, so a crash's report can use it. Returns `text`. */
const char *code_address_describe(const void *address, char *text, size_t size);
