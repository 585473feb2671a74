/* A core's numbers for the names of buffs, stats, tags and the like. They outlast every table. */
#pragma once

#include "common/input/words.h"
#include "common/storage.h"

typedef uint32_t term;

/* These have the same numbers on every core. */
enum { NO_TERM, TERM_MAX_HP, TERM_SPEED, TERM_DAMAGE, TERM_STUN, TERM_ROOT };

typedef struct {
    word_index numbers;
    char **texts; /* each padded with zeros to TYD_NAME_MAX + 1 */
    storage memory;
} glossary;

/* False if memory runs out. */
bool glossary_init(glossary *self);
void glossary_free(glossary *self);

/* NO_TERM for NULL, or a name that it does not have. */
static inline term glossary_find(const glossary *self, const char *name) {
    return name ? word_index_get(&self->numbers, name) : NO_TERM;
}

/* NO_TERM for a name that is not valid, if memory runs out, or past 1,048,576 names. */
term glossary_add(glossary *self, span name);

/* As it was first written. */
static inline const char *glossary_text(const glossary *self, term number) {
    return self->texts[number - 1];
}
