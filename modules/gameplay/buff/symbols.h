/* A core's numbers for the names of buffs, stats, tags and the like. They outlast every table. */
#pragma once

#include "common/bump_allocator.h"
#include "common/input/words.h"

typedef uint32_t symbol;

/* These have the same numbers on every core. */
enum { NO_SYMBOL, SYMBOL_MAX_HP, SYMBOL_SPEED, SYMBOL_DAMAGE, SYMBOL_STUN, SYMBOL_ROOT };

typedef struct {
    word_index numbers;
    char **texts; /* each padded with zeros to TYD_NAME_MAX + 1 */
    bump_allocator memory;
} symbols;

/* False if memory runs out. */
bool symbols_init(symbols *self);
void symbols_free(symbols *self);

/* NO_SYMBOL for NULL, or a name that it does not have. */
static inline symbol symbols_find(const symbols *self, const char *name) {
    return name ? word_index_get(&self->numbers, name) : NO_SYMBOL;
}

/* NO_SYMBOL for a name that is not valid, if memory runs out, or past 1,048,576 names. */
symbol symbols_add(symbols *self, span name);

/* As it was first written. */
static inline const char *symbols_text(const symbols *self, symbol number) {
    return self->texts[number - 1];
}
