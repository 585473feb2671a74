/* Modifiers: how they are written, and the arithmetic that applies them. */
#pragma once

#include <tickyard/unit.h>

#include "common/input/decimal.h"

enum { MODIFIERS_MAX = 32 };

typedef struct {
    span stat;
    tyd_modifier_kind operation;
    tyd_fixed amount;
} written_modifier;

/* Reads one such as "attack+20%". Returns why it can't, or NULL. */
const char *modifier_parse(span text, bool point_is_decimal, written_modifier *modifier);

enum { PRODUCT_DIGITS = 48 };

/* A decimal number in base 1,000. It is exact up to 144 digits, and then drops the lowest. */
typedef struct {
    uint16_t digits[PRODUCT_DIGITS]; /* the lowest first */
    int count;
    int exponent;
} product;

/* (base + flats) x (1 + percents) x multipliers, unless something overrides it. */
typedef struct {
    wide_integer sum;
    wide_integer percent; /* in thousandths */
    product multiplier;
    bool is_overridden;
    tyd_fixed override;
} formula;

formula formula_of(tyd_fixed base);
void formula_add(formula *self, tyd_modifier_kind operation, tyd_fixed amount, uint32_t stacks);

/* Rounded down, and within TYD_STAT_LIMIT. */
tyd_fixed formula_result(const formula *self);
