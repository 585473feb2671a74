/* Words the advice that follows an unknown name: the nearest known one, or else all of them. */
#pragma once

#include "common/input/problems.h"
#include "common/spelling.h"

/* Start with hint_for, offer each known name, then read hint_text. */
typedef struct {
    spelling guess;
    bool is_unread; /* its problem will only be counted, so no time is spent on it */
    char text[400];
    char nearest[64]; /* a copy, if it came from a list */
} hint;

/* `faults` is where its problem would go, or NULL. */
static inline hint hint_for(const char *typed, const problems *faults) {
    return (hint){.guess = {.typed = typed},
                  .is_unread = faults && faults->count >= PROBLEMS_SHOWN};
}

void hint_offer(hint *self, const char *known);

/* Each name of a list such as "a|b", which may be NULL. */
void hint_offer_list(hint *self, const char *known);

/* `did you mean "cores"?`, or `the choices are listen, admin, cores`. */
const char *hint_text(hint *self);
