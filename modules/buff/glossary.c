/* Numbers names. */
#include "buff/glossary.h"

#include <stdlib.h>
#include <string.h>

#include "common/check.h"

enum { TERMS_MAX = 1 << 20 };

bool glossary_init(glossary *self) {
    static const char *const known[] = {"max_hp", "speed", "damage", "stun", "root"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (glossary_add(self, span_of(known[i])) == NO_TERM) return false;
    }
    return true;
}

void glossary_free(glossary *self) {
    word_index_free(&self->numbers);
    free(self->texts);
    storage_free(&self->memory);
}

term glossary_add(glossary *self, span name) {
    char padded[TYD_NAME_MAX + 1] = "";
    if (name.size == 0 || name.size > TYD_NAME_MAX) return NO_TERM;
    memcpy(padded, name.at, name.size);
    term known = glossary_find(self, padded);
    size_t count = self->numbers.count;
    if (known || count == TERMS_MAX) return known;

    char **texts = array_extend(self->texts, count, sizeof *texts);
    if (!texts) return NO_TERM;
    self->texts = texts;
    texts[count] = storage_copy(&self->memory, padded, TYD_NAME_MAX);
    term added = (term)count + 1;
    return texts[count] && word_index_add(&self->numbers, texts[count], added) ? added : NO_TERM;
}
