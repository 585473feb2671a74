/* Writes a number with the fewest digits that keep it, a percentage as 25%, and a date as ISO 8601
 * has it. */
#include "sheet/shown.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/check.h"
#include "sheet/record.h"

/* Excel keeps so many of the digits that are typed, and makes the rest zeros. */
enum { DIGITS_KEPT = 15, DIGITS_MAX = 17, WHOLE_DIGITS_MAX = 20 };
enum { DAY_MS = 86400000, LAST_DAY = 2958465, DAYS_1900_TO_1970 = 25569, DAYS_1900_TO_1904 = 1462 };

static void put_number(shown_number *out, double value, int shift, const char *unit) {
    char exact[32];
    for (int count = DIGITS_KEPT; count <= DIGITS_MAX; count++) {
        snprintf(exact, sizeof exact, "%.*e", count - 1, fabs(value));
        if (strtod(exact, NULL) == fabs(value)) break;
    }
    char *end = strchr(exact, 'e');
    int exponent = value == 0 ? 0 : (int)strtol(end + 1, NULL, 10) + shift;
    while (end[-1] == '0') end--;
    *end = '\0';
    const char *sign = value < 0 ? "-" : "", *rest = exact + 2, *zeros = "00000000000000";
    int count = (int)strlen(rest);
    if (exponent >= DIGITS_KEPT || exponent < -DIGITS_KEPT) {
        snprintf(out->text, sizeof out->text, "%s%c%s%.16sE%+d%s", sign, exact[0], count ? "." : "",
                 rest, exponent, unit);
    } else if (exponent < 0) {
        snprintf(out->text, sizeof out->text, "%s0.%.*s%c%.16s%s", sign, -exponent - 1, zeros,
                 exact[0], rest, unit);
    } else if (count <= exponent) {
        snprintf(out->text, sizeof out->text, "%s%c%.16s%.*s%s", sign, exact[0], rest,
                 exponent - count, zeros, unit);
    } else {
        snprintf(out->text, sizeof out->text, "%s%c%.*s.%.16s%s", sign, exact[0], exponent, rest,
                 rest + exponent, unit);
    }
}

static void put_time(char *out, size_t room, long long ms) {
    int size =
        snprintf(out, room, "%02lld:%02lld:%02lld", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60);
    if (ms % 1000) snprintf(out + size, room - (size_t)size, ".%03lld", ms % 1000);
}

static void put_date(shown_number *out, long long ms, bool is_from_1904) {
    enum { FALSE_LEAP_DAY = 60 }; /* Excel has 29 February 1900 */
    long long day = ms / DAY_MS;
    day += is_from_1904 ? DAYS_1900_TO_1904 : day < FALSE_LEAP_DAY;
    struct tm date;
    gmtime_r(&(time_t){(day - DAYS_1900_TO_1970) * (DAY_MS / 1000)}, &date);
    size_t size = strftime(out->text, sizeof out->text, "%Y-%m-%d", &date);
    if (ms % DAY_MS == 0) return;
    out->text[size++] = ' ';
    put_time(out->text + size, sizeof out->text - size, ms % DAY_MS);
}

/* Another program may store more digits than Excel keeps, and even than a double does. */
static bool is_exact_integer(const char *stored) {
    const char *digits = stored + (stored[0] == '-');
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || digits[count] || count > WHOLE_DIGITS_MAX) return false;
    return count <= DIGITS_KEPT || strspn(digits + DIGITS_KEPT, "0") < count - DIGITS_KEPT;
}

static void show(shown_number *out, const char *stored, number_format format, bool is_from_1904) {
    char *end;
    double value = strtod(stored, &end);
    if (end == stored || *end || !isfinite(value)) return;
    bool is_date = format == SHOWN_AS_DATE || format == SHOWN_AS_HOURS;
    if (is_date) out->traits = CELL_IS_DATE;
    if (format == SHOWN_GROUPED && fabs(value) >= 1000) out->traits = CELL_IS_GROUPED;

    if (is_date && value >= 0 && value <= LAST_DAY) {
        long long ms = llround(value * DAY_MS);
        if (format == SHOWN_AS_HOURS || ms < DAY_MS) {
            put_time(out->text, sizeof out->text, ms);
        } else {
            put_date(out, ms, is_from_1904);
        }
    } else if (format == SHOWN_AS_PERCENTAGE) {
        put_number(out, value, 2, "%");
    } else if (is_exact_integer(stored)) {
        memcpy(out->text, stored, strlen(stored) + 1);
    } else {
        put_number(out, value, 0, "");
    }
}

/* A program that embeds the runtime may have set a locale with a decimal comma. glibc's "C" is
 * static, so it can't fail. */
shown_number number_show(const char *stored, number_format format, bool is_from_1904) {
    shown_number out = {0};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    CHECK(plain);
    locale_t outer = uselocale(plain);
    show(&out, stored, format, is_from_1904);
    uselocale(outer);
    freelocale(plain);
    return out;
}
