/* Reads and writes decimal numbers. Only a double is ever rounded, and only once. */
#include "common/input/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

enum { TEXT_MAX = 63, DIGITS_MAX = 30, EXPONENT_MAX = 999 };

#define DIGITS "0123456789"
#define TOO_LARGE "the number is too large"

static const char not_a_number[] = "expected a number";

/* 0 for what has no place in a number. A space stands for each mark that can only group digits. */
static char plain_form(uint32_t character) {
    enum { FIRST_WIDE = 0xff01, LAST_WIDE = 0xff5e };
    if (character >= FIRST_WIDE && character <= LAST_WIDE) character -= FIRST_WIDE - '!';
    switch (character) {
    case '\'':
    case '_':
    case 0xa0:
    case 0x2009:
    case 0x2019:
    case 0x202f: return ' ';
    case 0x2013:
    case 0x2212: return '-';
    case 'E': return 'e';
    default: return (char)(character < 0x80 ? character : 0);
    }
}

static bool make_plain(span text, char plain[TEXT_MAX + 1]) {
    size_t size = 0;
    for (size_t at = 0, step; at < text.size; at += step) {
        uint32_t character;
        step = utf8_decode(text.at + at, &character);
        if (step == 0 || size == TEXT_MAX || !(plain[size++] = plain_form(character))) return false;
    }
    plain[size] = '\0';
    return true;
}

/* Whether every mark in a whole number splits off thousands, or lakhs. */
static bool is_grouped(const char *digits, size_t size) {
    size_t first = strspn(digits, DIGITS), run = 0;
    if (first >= size) return true;
    for (size_t at = first; at < size; at += 1 + run) {
        if (digits[at] != digits[first]) return false;
        run = strspn(digits + at + 1, DIGITS);
        if (run != 3 && (run != 2 || at + 1 + run >= size)) return false;
    }
    return first >= 1 && first <= 3 && digits[0] != '0';
}

/* Finds where the whole part ends. In 12,000 or 1.250 the mark could be either kind. */
static const char *find_point(const char *digits, size_t size, decimal_style style, size_t *point) {
    size_t after = size;
    while (after > 0 && !strchr(".,", digits[after - 1])) after--;
    *point = after > 0 ? after - 1 : size;
    if (after == 0 || !is_grouped(digits, size)) return NULL;

    bool is_lone = strspn(digits, DIGITS) == *point;
    if (is_lone && digits[*point] == '.' && style.point_is_decimal) return NULL;
    bool could_be_whole = strncmp(digits + after, "000", 3) == 0 && !style.point_is_decimal;
    if (is_lone && (style.places > 0 || could_be_whole)) {
        return "its mark could be a decimal point or split off thousands; write thousands without "
               "one, and decimals with fewer or more than three digits";
    }
    *point = size;
    return NULL;
}

static const char *scale(wide_integer digits, int exponent, int places, int64_t *value) {
    for (; exponent > 0 && digits <= INT64_MAX; exponent--) digits *= 10;
    wide_integer divisor = 1;
    for (int i = 0; i < MIN(-exponent, DIGITS_MAX + 1); i++) divisor *= 10;
    wide_integer rounded = (digits + divisor / 2) / divisor;
    wide_integer error = MAX(rounded * divisor - digits, digits - rounded * divisor);
    /* What a formula leaves in the last digits of a double, as in 11999.999999999998. */
    bool is_noise = exponent <= -6 && error <= digits / INT64_C(100000000000000);
    if (error > 0 && !is_noise)
        return places > 0 ? "a number may have three decimals at most" : "expected a whole number";
    *value = (int64_t)rounded;
    return rounded > INT64_MAX ? TOO_LARGE : NULL;
}

static bool read_exponent(const char *text, long *exponent) {
    if (*text == '\0') return true;
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    if (*text != 'e' || !*digits || digits[strspn(digits, DIGITS)]) return false;
    *exponent = MAX(MIN(strtol(text + 1, NULL, 10), EXPONENT_MAX), -EXPONENT_MAX);
    return true;
}

/* It is `digits` times 10 to the `exponent`. */
typedef struct {
    wide_integer digits;
    int count; /* of the digits */
    int exponent;
    bool is_negative;
    bool lacks_digits; /* as 1.23457E+11 does */
} parsed;

static const char *parse(const char *plain, decimal_style style, parsed *out) {
    const char *number = plain + (plain[0] == '-' || plain[0] == '+');
    size_t size = strspn(number, DIGITS "., "), point;
    long exponent = 0;
    if (!read_exponent(number + size, &exponent)) return not_a_number;
    bool has_exponent = number[size] != '\0';
    point = strcspn(number, ".,e"); /* before an exponent, a mark never splits off thousands */
    const char *fault = has_exponent ? NULL : find_point(number, size, style, &point);
    if (fault) return fault;
    size_t decimals = point < size ? size - point - 1 : 0;
    if (!is_grouped(number, point) || point + decimals == 0) return not_a_number;
    if (decimals > 0 && strspn(number + point + 1, DIGITS) != decimals) return not_a_number;

    *out = (parsed){.exponent = (int)exponent - (int)decimals,
                    .is_negative = plain[0] == '-',
                    .lacks_digits = exponent >= 11 && decimals >= 4 && (long)decimals < exponent};
    for (size_t i = 0; i < size; i++) {
        if (!strchr(DIGITS, number[i])) continue;
        out->digits = 10 * out->digits + (number[i] - '0');
        if (out->digits > 0 && ++out->count > DIGITS_MAX) return "the number has too many digits";
    }
    return NULL;
}

/* Takes the sign off a percentage, and says whether it was one. */
static bool cut_percent(char *plain) {
    size_t size = strlen(plain);
    if (size == 0 || plain[size - 1] != '%') return false;
    plain[size - 1 - (size > 1 && plain[size - 2] == ' ')] = '\0';
    return true;
}

static const char *parse_share(span text, bool point_is_decimal, parsed *out) {
    char plain[TEXT_MAX + 1] = "";
    if (!make_plain(text, plain)) return not_a_number;
    bool is_percentage = cut_percent(plain);
    const char *fault = parse(plain, (decimal_style){3, point_is_decimal}, out);
    if (!fault && is_percentage) out->exponent -= 2;
    return fault;
}

static const char *to_integer(parsed number, int places, int64_t *value) {
    if (number.lacks_digits)
        return "the spreadsheet has dropped digits of this number; format the column as text";
    const char *fault = scale(number.digits, number.exponent + places, places, value);
    if (!fault && number.is_negative) *value = -*value;
    return fault;
}

const char *decimal_read(span text, decimal_style style, int64_t *value) {
    char plain[TEXT_MAX + 1] = "";
    parsed number;
    const char *fault = make_plain(text, plain) ? parse(plain, style, &number) : not_a_number;
    return fault ? fault : to_integer(number, style.places, value);
}

const char *decimal_read_fixed(span text, bool point_is_decimal, int64_t *thousandths) {
    parsed number;
    const char *fault = parse_share(text, point_is_decimal, &number);
    return fault ? fault : to_integer(number, 3, thousandths);
}

/* A formula's 0.30000000000000004 is the 0.3 that its spreadsheet shows, but a third stays one. */
static parsed without_noise(parsed number) {
    enum { DIGITS_SHOWN = 15, ZEROS_LEAST = 1000 };
    if (number.exponent >= 0 || number.count <= DIGITS_SHOWN) return number;
    wide_integer unit = 1;
    for (int i = DIGITS_SHOWN; i < number.count; i++) unit *= 10;
    wide_integer shown = (number.digits + unit / 2) / unit;
    if (shown % ZEROS_LEAST == 0) number.digits = shown * unit;
    return number;
}

/* With no point in the text, strtod pays no heed to the locale. */
const char *decimal_read_double(span text, bool point_is_decimal, double *value) {
    const int64_t half = INT64_C(1000000000000000000);
    parsed number;
    const char *fault = parse_share(text, point_is_decimal, &number);
    if (fault) return fault;
    number = without_noise(number);
    char digits[TEXT_MAX + 1];
    snprintf(digits, sizeof digits, "%" PRId64 "%018" PRId64 "e%d", (int64_t)(number.digits / half),
             (int64_t)(number.digits % half), number.exponent);
    double size = strtod(digits, NULL);
    if (isinf(size)) return TOO_LARGE;
    if (size == 0 && number.digits > 0) return "the number is too small";
    *value = number.is_negative && size > 0 ? -size : size;
    return NULL;
}

bool decimal_has_gaps(span text) {
    char plain[TEXT_MAX + 1] = "";
    if (!make_plain(text, plain)) return false;
    cut_percent(plain);
    return strchr(plain, ' ') != NULL;
}

bool decimal_is_number(span text) {
    return decimal_read(text, (decimal_style){3, true}, &(int64_t){0}) != not_a_number;
}

decimal_text decimal_format(int64_t thousandths) {
    decimal_text out;
    uint64_t size = thousandths < 0 ? -(uint64_t)thousandths : (uint64_t)thousandths;
    int end = snprintf(out.text, sizeof out.text, "%s%" PRIu64 ".%03u", thousandths < 0 ? "-" : "",
                       size / 1000, (unsigned)(size % 1000));
    while (out.text[end - 1] == '0') end--;
    out.text[end - (out.text[end - 1] == '.')] = '\0';
    return out;
}
