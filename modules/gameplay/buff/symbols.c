/* Numbers names. */
#include "buff/symbols.h"

#include "common/array.h"

enum { SYMBOLS_MAX = 1 << 20 };

bool symbols_init(symbols *self) {
    static const char *const known[] = {"max_hp", "speed", "damage", "stun", "root"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (symbols_add(self, span_of(known[i])) == NO_SYMBOL) return false;
    }
    return true;
}

void symbols_free(symbols *self) {
    word_index_free(&self->numbers);
    free(self->texts);
    bump_free(&self->memory);
}

symbol symbols_add(symbols *self, span name) {
    char padded[TYD_NAME_MAX + 1] = "";
    if (name.size == 0 || name.size > TYD_NAME_MAX) return NO_SYMBOL;
    memcpy(padded, name.at, name.size);
    symbol known = symbols_find(self, padded);
    size_t count = self->numbers.count;
    if (known || count == SYMBOLS_MAX) return known;

    if (!ARRAY_EXTEND(self->texts, count)) return NO_SYMBOL;
    const char *copy = self->texts[count] = bump_copy(&self->memory, padded, TYD_NAME_MAX);
    symbol added = (symbol)count + 1;
    return copy && word_index_add(&self->numbers, copy, added) ? added : NO_SYMBOL;
}
