/* Reads a cell's words one after another, and reports the first that makes no sense. */
#pragma once

#include "rule/rule.h"
#include "table/row_check.h"

typedef struct {
    tyd_row_check *check;
    const char *column;
    const tyd_monster_row *row;
    size_t number; /* of the rule, from 1; or 0 for a cell that is one sentence */
    span whole;
    span rest;
    bool has_failed;
} sentence;

/* Takes the next sentence that is not blank from a cell's text. False at its end. */
bool sentence_next(span *text, span *found);

static inline bool sentence_is_over(const sentence *self) {
    return self->has_failed || self->rest.size == 0;
}

/* Takes the first of some phrases, such as "no adds|once", that comes next. Returns its place in
 * the list, or -1. Words such as "the" and "is" are passed over. */
int sentence_choose(sentence *self, const char *phrases);

static inline bool sentence_take(sentence *self, const char *phrases) {
    return sentence_choose(self, phrases) >= 0;
}

/* Passes over a word, or all that is in quotes. */
void sentence_skip(sentence *self);

bool sentence_has_number(const sentence *self);
bool sentence_has_time(const sentence *self);

/* Each reports what it can't read, and then gives something harmless. */
tyd_fixed sentence_number(sentence *self, const char *example);
int sentence_count(sentence *self, const char *what, int most);
double sentence_length(sentence *self);
hp_amount sentence_hp(sentence *self);
int sentence_phase(sentence *self);

/* Such as "8 s", or if `most` is not NULL, "5 to 8 s". */
tyd_duration sentence_duration(sentence *self, tyd_duration *most);

/* The words up to the next clause, or those in quotes. */
span sentence_name(sentence *self, const char *what);

/* The same, kept, and checked once every table is read. */
const char *sentence_refer(sentence *self, const char *what, const struct referent *to);

/* Only the first of a sentence is reported. The second says what was found too. */
void sentence_fail(sentence *self, const char *format, ...) TYD_PRINTF(2, 3);
void sentence_expect(sentence *self, const char *expected);

void sentence_warn(const sentence *self, const char *message);

/* The next word, or nothing. */
span sentence_peek(const sentence *self);
