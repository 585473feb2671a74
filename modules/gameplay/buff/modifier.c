/* Parses modifiers, and works out stats exactly. */
#include "buff/modifier.h"

#include <string.h>

#include "common/check.h"

enum { BASE = 1000, WHOLE_PERCENT = 100 * 1000 };

typedef struct {
    const char *sign;
    char means;
} sign_form;

static const sign_form signs[] = {
    {"+", '+'},  {"-", '-'},  {"*", '*'},  {"=", '='},      {"×", '*'},      {"＋", '+'},
    {"－", '-'}, {"＊", '*'}, {"＝", '='}, {"\u2212", '-'}, {"\u2013", '-'},
};

static bool starts_with(span text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static span after(span text, size_t size) {
    return span_trim((span){text.at + size, text.size - size});
}

/* A hyphen before a letter is part of a name, as in crit-chance. */
static const sign_form *sign_at(span text) {
    for (const sign_form *each = signs; each < signs + COUNT_OF(signs); each++) {
        if (!starts_with(text, each->sign)) continue;
        unsigned char next = text.size > 1 ? (unsigned char)text.at[1] | ('a' - 'A') : 0;
        return text.at[0] == '-' && next >= 'a' && next <= 'z' ? NULL : each;
    }
    return NULL;
}

static bool drop_suffix(span *text, const char *suffix) {
    size_t size = strlen(suffix);
    if (text->size < size || !starts_with((span){text->at + text->size - size, size}, suffix))
        return false;
    *text = span_trim((span){text->at, text->size - size});
    return true;
}

const char *modifier_parse(span text, bool point_is_decimal, written_modifier *modifier) {
    const sign_form *sign = NULL;
    size_t at = 0;
    while (at < text.size && !(sign = sign_at((span){text.at + at, text.size - at}))) at++;
    span stat = modifier->stat = span_trim((span){text.at, at});
    if (!sign || stat.size == 0 || stat.at[stat.size - 1] == ':')
        return "expected a stat and a change, such as attack+20, attack-50%, speed*0.7 or speed=0";
    if (span_is(stat, "hp")) return "hp is not a stat; change max_hp, or use an effect";
    if (name_fault(stat)) return name_fault(stat);

    span number = after(text, at + strlen(sign->sign));
    if (sign->means == '=' && starts_with(number, "+")) return "write + to add, or = to set";
    for (size_t i = 1; i + 1 < number.size; i++) {
        bool is_before_name = strchr(",; ", number.at[i]) && number.at[i + 1] > '9';
        if (is_before_name && !starts_with(after(number, i + 1), "％"))
            return "put | between modifiers";
    }
    bool is_percent = drop_suffix(&number, "%") || drop_suffix(&number, "％");
    const char *fault =
        decimal_read(number, (decimal_style){3, point_is_decimal}, &modifier->amount);
    if (fault) return fault;
    if (modifier->amount > TYD_STAT_LIMIT || modifier->amount < -TYD_STAT_LIMIT)
        return "a change may be 1,000,000,000,000 at most";
    if (sign->means == '-') modifier->amount = -modifier->amount;
    if (sign->means == '+' || sign->means == '-') {
        modifier->operation = is_percent ? TYD_MODIFIER_PERCENT : TYD_MODIFIER_ADD;
        return NULL;
    }
    modifier->operation = sign->means == '*' ? TYD_MODIFIER_MULTIPLY : TYD_MODIFIER_OVERRIDE;
    if (is_percent) return "a percentage goes with + or -, such as speed-30%";
    return sign->means == '*' && modifier->amount < 0 ? "a multiplier can't be negative" : NULL;
}

/* Times `factor` over 1,000 to the `places`. The factor is below 10^16, so nothing overflows. */
static void multiply(product *self, uint64_t factor, int places) {
    uint64_t carry = 0;
    for (int i = 0; i < self->count; i++) {
        carry += self->digits[i] * factor;
        self->digits[i] = (uint16_t)(carry % BASE);
        carry /= BASE;
    }
    for (; carry > 0; carry /= BASE) {
        if (self->count == PRODUCT_DIGITS) {
            memmove(self->digits, self->digits + 1, (size_t)--self->count * sizeof *self->digits);
            self->exponent++;
        }
        self->digits[self->count++] = (uint16_t)(carry % BASE);
    }
    self->exponent -= places;
}

formula formula_of(tyd_fixed base) {
    return (formula){.sum = base, .multiplier = {.digits = {1}, .count = 1}};
}

void formula_add(formula *self, tyd_modifier_kind operation, tyd_fixed amount, uint32_t stacks) {
    switch (operation) {
    case TYD_MODIFIER_ADD: self->sum += (wide_integer)amount * stacks; break;
    case TYD_MODIFIER_PERCENT: self->percent += (wide_integer)amount * stacks; break;
    case TYD_MODIFIER_MULTIPLY:
        for (uint32_t i = 0; i < stacks; i++) multiply(&self->multiplier, (uint64_t)amount, 1);
        break;
    case TYD_MODIFIER_OVERRIDE:
        self->is_overridden = true;
        self->override = amount;
        break;
    }
}

static uint64_t within_limit(wide_integer value) {
    return (uint64_t)MIN(MAX(value, 0), TYD_STAT_LIMIT);
}

tyd_fixed formula_result(const formula *self) {
    if (self->is_overridden) return self->override;
    product result = self->multiplier;
    multiply(&result, within_limit(MAX(self->sum, -self->sum)), 0);
    multiply(&result, 10 * within_limit(WHOLE_PERCENT + self->percent), 2);

    uint64_t whole = 0;
    bool has_fraction = false;
    for (int i = result.count - 1; i >= MIN(-result.exponent, 0); i--) {
        unsigned digit = i >= 0 ? result.digits[i] : 0;
        if (i + result.exponent >= 0) whole = within_limit((wide_integer)whole * BASE + digit);
        has_fraction |= i + result.exponent < 0 && digit > 0;
    }
    return self->sum < 0 ? -(tyd_fixed)within_limit(whole + has_fraction) : (tyd_fixed)whole;
}
