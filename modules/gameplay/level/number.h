/* Numbers as programs write them, whatever the locale. */
#pragma once

#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Reads a finite number, and moves `*text` past it. */
static inline bool number_take(const char **text, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* which is static */
    char *end;
    *value = strtod_l(*text, &end, plain);
    freelocale(plain);
    bool is_number = end != *text && isfinite(*value);
    *text = end;
    return is_number;
}
