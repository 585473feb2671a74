/* A workbook's number as the text that a person would type for it. */
#pragma once

#include "sheet/styles.h"

typedef struct {
    char text[64]; /* empty if it is no number */
    uint8_t traits;
} shown_number;

/* A format's rounding is not applied. Dates count days from 1900, or from 1904. */
shown_number number_show(const char *stored, number_format format, bool is_from_1904);
