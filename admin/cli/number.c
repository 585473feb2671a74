/* Reads a decimal number, and checks its range. */
#include "number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

tyd_status number_parse(const char *text, number_range range, double *value, tyd_error *error) {
    char *end;
    double number = strtod(text, &end);
    /* strtod also takes "nan", "0x10" and leading spaces. */
    bool is_decimal = end != text && *end == '\0' && text[strspn(text, "0123456789.eE+-")] == '\0';
    bool fits = number >= range.min && number <= range.max;
    if (is_decimal && fits && (range.allows_fractions || number == trunc(number))) {
        *value = number;
        return TYD_OK;
    }
    const char *quote = is_decimal ? "" : "\"";
    return FAIL(error, TYD_INVALID, "found %s%.80s%s; expected a %s from %.15g to %.15g", quote,
                text, quote, range.allows_fractions ? "number" : "whole number", range.min,
                range.max);
}
