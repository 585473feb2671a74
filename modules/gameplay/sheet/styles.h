/* A workbook's styles, for what they make of a number: 0.25 may be 25%, or six in the morning. */
#pragma once

#include "sheet/archive.h"

typedef enum {
    SHOWN_PLAIN,
    SHOWN_GROUPED,
    SHOWN_AS_PERCENTAGE,
    SHOWN_AS_DATE,
    SHOWN_AS_HOURS,
} number_format;

/* Zero has none. */
typedef struct {
    uint8_t *formats; /* for each style */
    size_t count;
} styles;

/* False after adding a problem. */
bool styles_read(styles *self, archive *from, const char *name);
void styles_free(styles *self);
