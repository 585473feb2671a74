/* Reads UTF-8 strictly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The size of the first character of a zero-terminated text, or 0 if it is cut short, overlong, a
 * surrogate or beyond Unicode. */
size_t utf8_decode(const char *text, uint32_t *character);

/* Replaces each byte that is not part of a valid character with "?". */
void utf8_mend(char *text);

bool utf8_is_valid(const char *text);

/* The same for bytes that need no zero after them, and may have none among them. */
bool utf8_is_text(const void *bytes, size_t size);
