/* The requests that each bot sends: some once, and then the rest in a loop. */
#pragma once

#include "base/random.h"
#include "requests/vocabulary.h"

typedef struct {
    char *text;
    place where;
    typed_request fixed; /* it has a body unless the line has placeholders */
} script_line;

typedef struct {
    const vocabulary *known;
    script_line *lines;
    size_t count;
    size_t once; /* the lines before "repeat" */
} script;

/* `text` is what text_read gave. False after adding problems. Free it either way. */
bool script_read(script *self, const vocabulary *known, const char *text, const char *path,
                 problems *faults);
void script_free(script *self);

/* The line of a bot's request, which counts from 0. */
static inline const script_line *script_line_at(const script *self, uint64_t request) {
    if (request < self->once) return &self->lines[request];
    return &self->lines[self->once + (request - self->once) % (self->count - self->once)];
}

/* For a line with placeholders. False after adding problems. */
bool script_expand(const script *self, const script_line *line, size_t bot, random_source *random,
                   typed_request *request, problems *faults);
