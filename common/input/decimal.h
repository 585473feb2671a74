/* Numbers as spreadsheets write them, read exactly. */
#pragma once

#include "common/input/words.h"

__extension__ typedef __int128 wide_integer;

typedef struct {
    int places;            /* 0, or 3 for thousandths */
    bool point_is_decimal; /* known from the file: JSON, or cells split by commas */
} decimal_style;

/* Gives the number times 10 to the `places`. Returns why it can't, or NULL. */
const char *decimal_read(span text, decimal_style style, int64_t *value);

/* These two also take a percentage, and 25% is 0.25. The first gives thousandths. */
const char *decimal_read_fixed(span text, bool point_is_decimal, int64_t *thousandths);
const char *decimal_read_double(span text, bool point_is_decimal, double *value);

/* Whether a space, or a mark like one, stands among its digits. */
bool decimal_has_gaps(span text);

/* Even one that is ambiguous, too large or too fine. */
bool decimal_is_number(span text);

typedef struct {
    char text[24];
} decimal_text;

/* Thousandths, with no zeros at the end: "2.8". */
decimal_text decimal_format(int64_t thousandths);
