/* Reads a script, and fills in its placeholders. */
#include "requests/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "support/must.h"

enum { LINES_MAX = 10000, RANDOM_MAX = 1000000000 };

static bool skip(const char **text, const char *word) {
    bool is_there = strncmp(*text, word, strlen(word)) == 0;
    if (is_there) *text += strlen(word);
    return is_there;
}

static bool read_bound(const char **text, long *bound, const char *after) {
    char *end;
    *bound = strtol(*text, &end, 10);
    bool is_number = end > *text && *bound >= -RANDOM_MAX && *bound <= RANDOM_MAX;
    *text = end + strspn(end, " ");
    return is_number && skip(text, after);
}

/* `*text` follows a "$". With no `random`, the bot's number chooses the least or the most. */
static bool fill_in(FILE *out, const char **text, size_t bot, random_source *random) {
    long least, most;
    if (skip(text, "$")) return fputc('$', out) != EOF;
    if (skip(text, "bot")) return fprintf(out, "%zu", bot) > 0;
    if (!skip(text, "random(") || !read_bound(text, &least, ",") || !read_bound(text, &most, ")") ||
        least > most)
        return false;
    long span = most - least;
    long offset = random ? (long)random_below(random, (uint64_t)span + 1) : bot == 1 ? 0 : span;
    return fprintf(out, "%ld", least + offset) > 0;
}

bool script_expand(const script *self, const script_line *line, size_t bot, random_source *random,
                   typed_request *request, problems *faults) {
    char *text = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));
    bool is_sound = true;
    for (const char *next = line->text; *next && is_sound;)
        is_sound = skip(&next, "$") ? fill_in(out, &next, bot, random) : fputc(*next++, out) != EOF;
    fclose(out);
    *request = (typed_request){0};
    if (!is_sound)
        problems_add(
            faults, line->where,
            "after a $, write bot, random(LEAST, MOST) with whole numbers of up to 9 digits, "
            "or another $");
    is_sound = is_sound && request_read(self->known, must_have(text), line->where, request, faults);
    free(text);
    return is_sound;
}

/* A line with placeholders is tried at both ends of their ranges. */
static void add_line(script *self, const char *text, place where, problems *faults) {
    must_have(ARRAY_EXTEND(self->lines, self->count) ? self->lines : NULL);
    script_line *line = &self->lines[self->count++];
    *line = (script_line){must_format("%s", text), .where = where};
    if (!script_expand(self, line, 1, NULL, &line->fixed, faults) || !strchr(text, '$')) return;
    free(line->fixed.body);
    script_expand(self, line, 2, NULL, &line->fixed, faults);
    free(line->fixed.body);
    line->fixed.body = NULL;
}

bool script_read(script *self, const vocabulary *known, const char *text, const char *path,
                 problems *faults) {
    *self = (script){.known = known};
    if (!text) return false;
    size_t earlier = faults->count;
    char *copy = must_format("%s", text), *rest = copy;
    place where = {path, 0};
    bool repeats = false;
    for (char *line; self->count <= LINES_MAX && (line = strsep(&rest, "\n"));) {
        where.line++;
        line += strspn(line, " \t");
        for (char *end = strchr(line, '\0'); end > line && strchr(" \t", end[-1]);) *--end = '\0';
        if (strcasecmp(line, "repeat") == 0) {
            if (repeats) problems_add(faults, where, "there is a \"repeat\" already");
            repeats = true;
            self->once = self->count;
        } else if (line[0] && line[0] != '#') {
            add_line(self, line, where, faults);
        }
    }
    free(copy);
    if (self->count > LINES_MAX) problems_add(faults, where, "a script may have 10,000 requests");
    if (self->once == self->count)
        problems_add(faults, (place){path, 0}, "it has no request to repeat");
    return faults->count == earlier;
}

void script_free(script *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->lines[i].text);
        free(self->lines[i].fixed.body);
    }
    free(self->lines);
}
