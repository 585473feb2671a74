/* Allocation for the command's own small needs. If memory runs out, the process exits. */
#include "support/must.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/report.h"

void *must_have(void *block) {
    if (block) return block;
    report("out of memory");
    _Exit(EXIT_FAILURE);
}

void *must_allocate(size_t count, size_t size) {
    return must_have(calloc(count ? count : 1, size));
}

void *must_resize(void *block, size_t size) {
    return must_have(realloc(block, size));
}

char *must_format(const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&text, format, values);
    va_end(values);
    return must_have(size < 0 ? NULL : text);
}
