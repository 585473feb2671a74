/* Words the advice that follows an unknown name: the nearest known one, or else all of them. */
#include "input/hint.h"

#include <stdio.h>
#include <string.h>

void hint_offer(hint *self, const char *known) {
    spelling_consider(&self->guess, known);
    size_t used = strlen(self->text);
    snprintf(self->text + used, sizeof self->text - used, "%s %s", used ? "," : "the choices are",
             known);
}

const char *hint_text(hint *self) {
    if (self->guess.nearest) {
        snprintf(self->text, sizeof self->text, "did you mean \"%s\"?", self->guess.nearest);
    }
    return self->text;
}
