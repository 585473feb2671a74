/* Bytes as base64, and back. */
#pragma once

#include <tickyard/base.h>

/* For the caller to free. NULL if memory runs out. */
char *base64_write(tyd_bytes bytes);

static inline size_t base64_room(size_t text_size) {
    return text_size + 3;
}

/* `bytes` has base64_room. The padding may be left out. False if the text is not base64. */
bool base64_read(const char *text, unsigned char *bytes, size_t *size);
