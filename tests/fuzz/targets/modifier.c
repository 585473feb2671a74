/* Modifiers, and their arithmetic. The input is a cell, such as "attack+20|speed*0.7". */
#include "buff/modifier.h"

#include <math.h>
#include <stdio.h>

#include "common/utf8.h"
#include "fuzz.h"

enum { BASE = 1500 };

/* Written in its plainest form, it is read as the same. */
static void check_rewritten(const written_modifier *read) {
    static const char signs[] = {[TYD_MODIFIER_ADD] = '+',
                                 [TYD_MODIFIER_PERCENT] = '+',
                                 [TYD_MODIFIER_MULTIPLY] = '*',
                                 [TYD_MODIFIER_OVERRIDE] = '='};
    char text[TYD_NAME_MAX + sizeof(decimal_text) + sizeof " +%"];
    snprintf(text, sizeof text, "%.*s %c%s%s", (int)read->stat.size, read->stat.at,
             signs[read->operation], decimal_format(read->amount).text,
             read->operation == TYD_MODIFIER_PERCENT ? "%" : "");
    written_modifier again;
    CHECK(!modifier_parse(span_of(text), true, &again));
    CHECK(again.operation == read->operation && again.amount == read->amount);
    CHECK(again.stat.size == read->stat.size);
}

static long double clamp(long double value, long double min) {
    return fminl(fmaxl(value, min), TYD_STAT_LIMIT);
}

/* The same formula in floating point must come out near the exact one. */
static void check_result(const formula *exact, long double multiplier) {
    tyd_fixed result = formula_result(exact);
    CHECK(result >= -TYD_STAT_LIMIT && result <= TYD_STAT_LIMIT);
    long double near = clamp((long double)exact->sum, -TYD_STAT_LIMIT) *
                       clamp(100000 + (long double)exact->percent, 0) / 100000 * multiplier;
    CHECK(exact->is_overridden || fabsl(result - clamp(near, -TYD_STAT_LIMIT)) < 1.1);
}

static void run(tyd_bytes input) {
    char *text = text_copy(input);
    formula exact = formula_of(BASE);
    long double multiplier = 1;
    size_t count = 0;
    span rest = span_of(utf8_is_valid(text) ? text : ""), item; /* as every cell is */
    for (; count < MODIFIERS_MAX && list_next(&rest, &item); count++) {
        written_modifier read;
        if (modifier_parse(item, input.size % 2, &read)) continue;
        CHECK(!name_fault(read.stat) && llabs(read.amount) <= TYD_STAT_LIMIT);
        check_rewritten(&read);
        uint32_t stacks = 1 + (uint32_t)item.size % 3;
        formula_add(&exact, read.operation, read.amount, stacks);
        if (read.operation == TYD_MODIFIER_MULTIPLY)
            multiplier *= powl(read.amount / 1000.0L, stacks);
    }
    check_result(&exact, multiplier);
    free(text);
}

static void sow(void) {
    add_seed(LITERAL("attack+20|attack-50%|speed*0.7"));
    add_seed(LITERAL("crit-chance = -1,5 | a+1'000'000 | b*1.2E+04"));
    add_seed(LITERAL("攻击＋２０％|a×999999999999.999|a\u22121\u00a0500|a*0.001"));
}

const fuzz_target modifier_target = {"modifier", 512, .sow = sow, .run = run};
