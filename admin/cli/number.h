/* Reads a decimal number, and checks its range. */
#pragma once

#include <tickyard/status.h>

/* Inclusive, and within 2^53, where a double holds every integer. */
typedef struct {
    double min;
    double max;
    bool allows_fractions;
} number_range;

#define SEED_RANGE ((number_range){.max = 9007199254740991.0})

/* Leaves `*value` alone if it fails. TYD_INVALID. */
tyd_status number_parse(const char *text, number_range range, double *value, tyd_error *error);
