/* Words the advice that follows an unknown name: the nearest known one, or else all of them. */
#include "common/input/hint.h"

#include <stdio.h>
#include <string.h>

#include "common/input/words.h"

void hint_offer(hint *self, const char *known) {
    if (self->is_unread) return;
    spelling_consider(&self->guess, known);
    size_t used = strlen(self->text);
    const char *lead = used ? ", " : "the choices are ";
    if (used + strlen(lead) + strlen(known) >= sizeof self->text) return;
    stpcpy(stpcpy(self->text + used, lead), known);
}

void hint_offer_list(hint *self, const char *known) {
    if (self->is_unread) return;
    for (span rest = span_of(known ? known : ""), item; list_next(&rest, &item);) {
        char name[sizeof self->nearest];
        snprintf(name, sizeof name, "%.*s", QUOTED(item));
        hint_offer(self, name);
        if (self->guess.nearest == name)
            self->guess.nearest = memcpy(self->nearest, name, sizeof name);
    }
}

const char *hint_text(hint *self) {
    if (self->guess.nearest)
        snprintf(self->text, sizeof self->text, "did you mean \"%s\"?", self->guess.nearest);
    return self->text;
}
