/* Cuts a cell into sentences and words, and reads numbers, times and names from those. */
#include "rule/sentence.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/check.h"
#include "common/input/decimal.h"
#include "common/input/hint.h"
#include "table/cell.h"

#define TIME_MAX TYD_DAYS(1)
#define FILLERS "the|it|its|is|are"
#define COUNTS "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"

/* What ends a name that is not in quotes. */
#define NAME_ENDS \
    ",|:|\uff0c|\uff1a|and|then|on|in|at|up|every|after|below|above|within|when|if|while|once"

enum { MESSAGE_SIZE = 500 };

/* Spreadsheets curl quotes, and Chinese keyboards give wide marks. Each list ends with NULL. */
static const char *const stops[] = {"|", ";", "\n", "\uff5c", "\uff1b", "\u3002", NULL};
static const char *const marks[] = {",", ":",      "%",      "<",      ">",
                                    "=", "\uff0c", "\uff1a", "\uff05", NULL};
static const char *const dashes[] = {"-", "\u2013", NULL};
static const char *const quotes[] = {"\"", "\u201c", "\u201d", NULL};

static span after(span text, size_t size) {
    return (span){text.at + size, text.size - size};
}

/* The size of whichever the text starts with, or 0. */
static size_t starts_with(span text, const char *const *any) {
    for (; *any; any++) {
        if (strlen(*any) <= text.size && memcmp(text.at, *any, strlen(*any)) == 0)
            return strlen(*any);
    }
    return 0;
}

static bool starts_with_space(span text) {
    return span_trim((span){text.at, MIN(text.size, 3)}).at != text.at;
}

static bool starts_with_digit(span text) {
    return text.size > 0 && text.at[0] >= '0' && text.at[0] <= '9';
}

static size_t stop_at(span text) {
    bool is_full_stop = text.at[0] == '.' && (text.size == 1 || starts_with_space(after(text, 1)));
    return is_full_stop ? 1 : starts_with(text, stops);
}

bool sentence_next(span *text, span *found) {
    for (found->size = 0; found->size == 0 && text->size > 0;) {
        size_t size = 0, stop = 0;
        for (bool is_quoted = false; size < text->size; size++) {
            is_quoted ^= starts_with(after(*text, size), quotes) > 0;
            if (!is_quoted && (stop = stop_at(after(*text, size)))) break;
        }
        *found = span_trim((span){text->at, size});
        *text = after(*text, size + stop);
    }
    return found->size > 0;
}

/* A word, a number or a mark, from a text that starts with no space. */
static span first_word(span text) {
    size_t size = MAX(starts_with(text, marks), starts_with(text, dashes));
    if (size > 0) return (span){text.at, size};
    bool is_number = starts_with_digit(text);
    for (; size < text.size; size++) {
        span rest = after(text, size);
        bool is_digit = starts_with_digit(rest) ||
                        (strchr(".,", rest.at[0]) && starts_with_digit(after(rest, 1)));
        if (is_number ? !is_digit : starts_with_space(rest) || starts_with(rest, marks)) break;
    }
    return (span){text.at, size};
}

static span take_word(span *text) {
    span word = first_word(*text);
    *text = span_trim(after(*text, word.size));
    return word;
}

static span past_fillers(span text) {
    while (list_position(FILLERS, first_word(text)) >= 0) take_word(&text);
    return text;
}

span sentence_peek(const sentence *self) {
    return first_word(past_fillers(self->rest));
}

static bool take_phrase(span *text, span phrase) {
    span rest = *text;
    while (phrase.size > 0) {
        rest = past_fillers(rest);
        span wanted = take_word(&phrase), found = take_word(&rest);
        if (wanted.size != found.size || strncasecmp(wanted.at, found.at, found.size) != 0)
            return false;
    }
    *text = rest;
    return true;
}

int sentence_choose(sentence *self, const char *phrases) {
    span all = span_of(phrases), phrase;
    for (int i = 0; !self->has_failed && list_next(&all, &phrase); i++) {
        if (take_phrase(&self->rest, phrase)) return i;
    }
    return -1;
}

void sentence_fail(sentence *self, const char *format, ...) {
    if (self->has_failed) return;
    self->has_failed = true;
    char message[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    size_t column = column_named(self->check, self->column);
    if (self->number == 0) {
        cell_complain(self->check, column, "%s", message);
    } else {
        cell_complain(self->check, column, "rule %zu, \"%.*s\": %s", self->number,
                      QUOTED(self->whole), message);
    }
}

void sentence_warn(const sentence *self, const char *message) {
    tyd_row_warning(self->check, self->column, "rule %zu, \"%.*s\": %s", self->number,
                    QUOTED(self->whole), message);
}

void sentence_expect(sentence *self, const char *expected) {
    span found = sentence_peek(self);
    if (found.size == 0) {
        sentence_fail(self, "it ends too soon; expected %s", expected);
    } else {
        sentence_fail(self, "found \"%.*s\"; expected %s", QUOTED(found), expected);
    }
}

bool sentence_has_number(const sentence *self) {
    span word = sentence_peek(self);
    return starts_with_digit(word) || list_position(COUNTS, word) >= 0;
}

tyd_fixed sentence_number(sentence *self, const char *example) {
    int count = sentence_choose(self, COUNTS);
    if (count >= 0) return (count + 1) * TYD_FIXED(1);
    if (!sentence_has_number(self)) sentence_expect(self, example);
    if (self->has_failed) return 0;
    self->rest = past_fillers(self->rest);
    span digits = take_word(&self->rest);
    tyd_fixed number = 0;
    const char *fault =
        decimal_read(digits, (decimal_style){3, self->check->point_is_decimal}, &number);
    if (fault) sentence_fail(self, "found %.*s; %s", QUOTED(digits), fault);
    return fault ? 0 : number;
}

static tyd_fixed bounded(sentence *self, tyd_fixed number, tyd_fixed most, const char *unit) {
    if (number > 0 && number <= most) return number;
    sentence_fail(self, "found %s%s; expected more than 0, and up to %s%s",
                  decimal_format(number).text, unit, decimal_format(most).text, unit);
    return 0;
}

int sentence_count(sentence *self, const char *what, int most) {
    tyd_fixed count = sentence_number(self, "a number");
    if (count > 0 && count % TYD_FIXED(1) == 0 && count / TYD_FIXED(1) <= most)
        return (int)(count / TYD_FIXED(1));
    sentence_fail(self, "found %s; expected from 1 to %d %s", decimal_format(count).text, most,
                  what);
    return 1;
}

double sentence_length(sentence *self) {
    tyd_fixed length = sentence_number(self, "a distance, such as 5");
    return tyd_fixed_to_double(bounded(self, length, TYD_FIXED(TYD_LENGTH_MAX), ""));
}

hp_amount sentence_hp(sentence *self) {
    hp_amount hp = {.amount = sentence_number(self, "an amount, such as 30% or 500 hp")};
    hp.is_percent = sentence_take(self, "%|\uff05|percent");
    if (!sentence_take(self, "hp|health|of hp|of health") && !hp.is_percent) {
        decimal_text number = decimal_format(hp.amount);
        sentence_fail(self, "%s has no unit; write %s%% or %s hp", number.text, number.text,
                      number.text);
    }
    hp.amount = hp.is_percent ? bounded(self, hp.amount, TYD_FIXED(100), "%")
                              : bounded(self, hp.amount, TYD_STAT_LIMIT, " hp");
    if (!hp.is_percent && hp.amount < TYD_FIXED(1))
        sentence_fail(self, "%s hp is less than one; for a share of its hp, write %s%%",
                      decimal_format(hp.amount).text, decimal_format(100 * hp.amount).text);
    return hp;
}

/* In milliseconds, or 0. */
static tyd_fixed take_time_unit(sentence *self) {
    if (sentence_take(self, "ms|milliseconds")) return 1;
    if (sentence_take(self, "s|sec|secs|second|seconds")) return 1000;
    return sentence_take(self, "min|mins|minute|minutes") ? 60000 : 0;
}

bool sentence_has_time(const sentence *self) {
    sentence ahead = *self;
    take_word(&ahead.rest);
    return sentence_has_number(self) && take_time_unit(&ahead) > 0;
}

static tyd_duration duration_of(sentence *self, tyd_fixed number, tyd_fixed unit) {
    wide_integer nanoseconds = (wide_integer)number * unit * (TYD_MS(1) / TYD_FIXED(1));
    if (nanoseconds > 0 && nanoseconds <= TIME_MAX) return (tyd_duration)nanoseconds;
    sentence_fail(self, "a time is more than 0, and up to a day");
    return TIME_MAX;
}

tyd_duration sentence_duration(sentence *self, tyd_duration *most) {
    tyd_fixed unit = take_time_unit(self); /* as in "every second" */
    tyd_fixed first = unit ? TYD_FIXED(1) : sentence_number(self, "a time, such as 8 s");
    tyd_fixed last = first, first_unit = unit ? unit : take_time_unit(self);
    unit = first_unit;
    if (most && sentence_take(self, "to|-|\u2013")) {
        last = sentence_number(self, "a time, as in 5 to 8 s");
        unit = take_time_unit(self);
    }
    if (!unit) sentence_expect(self, "the time's unit: ms, s or min");
    tyd_duration least = duration_of(self, first, first_unit ? first_unit : unit);
    if (most && (*most = duration_of(self, last, unit)) < least)
        sentence_fail(self, "the shorter time comes first");
    return least;
}

static span quoted_name(sentence *self) {
    span inside = after(self->rest, starts_with(self->rest, quotes));
    size_t size = 0;
    while (size < inside.size && !starts_with(after(inside, size), quotes)) size++;
    if (size == inside.size) sentence_fail(self, "a quotation mark is not closed");
    span rest = after(inside, size);
    self->rest = span_trim(after(rest, starts_with(rest, quotes)));
    return span_trim((span){inside.at, size});
}

void sentence_skip(sentence *self) {
    if (starts_with(self->rest, quotes)) {
        quoted_name(self);
    } else {
        take_word(&self->rest);
    }
}

static span bare_name(sentence *self) {
    span name = {self->rest.at, 0};
    while (self->rest.size > 0 && list_position(NAME_ENDS, first_word(self->rest)) < 0) {
        span word = take_word(&self->rest);
        name.size = (size_t)(word.at + word.size - name.at);
    }
    return name;
}

span sentence_name(sentence *self, const char *what) {
    span name = starts_with(self->rest, quotes) ? quoted_name(self) : bare_name(self);
    const char *fault = name_fault(name);
    if (name.size == 0) sentence_expect(self, what);
    if (fault) sentence_fail(self, "found \"%.*s\"; %s", QUOTED(name), fault);
    return name;
}

const char *sentence_refer(sentence *self, const char *what, const struct referent *to) {
    span name = sentence_name(self, what);
    if (self->has_failed) return "";
    const char *kept = cell_refer(self->check, column_named(self->check, self->column), name, to);
    return kept ? kept : "";
}

static int phase_called(const tyd_monster_row *row, span name) {
    for (size_t i = 0; i < row->phases.count; i++) {
        if (span_is(name, row->phases.items[i])) return (int)i;
    }
    return ANY_PHASE;
}

/* "phase 2" is the phase of that name, or else the one called "2". */
int sentence_phase(sentence *self) {
    span name = sentence_name(self, "a phase's name"), bare = name;
    if (self->has_failed) return 0;
    int phase = phase_called(self->row, name);
    if (phase == ANY_PHASE && take_phrase(&bare, span_of("phase")))
        phase = phase_called(self->row, bare);
    if (phase != ANY_PHASE) return phase;
    char typed[TYD_NAME_MAX + 1];
    snprintf(typed, sizeof typed, "%.*s", QUOTED(bare));
    hint advice = hint_for(typed, self->check->faults);
    for (size_t i = 0; i < self->row->phases.count; i++)
        hint_offer(&advice, self->row->phases.items[i]);
    sentence_fail(self, "the column \"phases\" has no \"%s\"; %s", typed,
                  self->row->phases.count ? hint_text(&advice)
                                          : "list them there, the first one first");
    return 0;
}
