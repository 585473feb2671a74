/* Takes files' names apart, and says when no table fits. */
#include "table/naming.h"

#include <string.h>

#include "common/input/hint.h"
#include "table/heading_words.h"

bool file_ends_in(const char *path, const char *endings) {
    const char *dot = strrchr(basename(path), '.');
    return dot && list_position(endings, span_of(dot + 1)) >= 0;
}

static span stem_of(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return (span){name, dot ? (size_t)(dot - name) : strlen(name)};
}

uint8_t file_marks(const char *path) {
    span stem = stem_of(path);
    const char *at = memrchr(stem.at, '@', stem.size);
    return at ? word_marks((span){at + 1, (size_t)(stem.at + stem.size - at - 1)}) : 0;
}

const struct schema *file_namesake(const struct schemas *all, const char *path) {
    span stem = stem_of(path);
    const char *at = file_marks(path) ? memrchr(stem.at, '@', stem.size) : NULL;
    return schemas_find_span(all, at ? (span){stem.at, (size_t)(at - stem.at)} : stem);
}

static const char *offer_tables(hint *advice, const struct schemas *all) {
    for (size_t i = 0; i < all->count; i++) hint_offer(advice, all->items[i].name);
    return hint_text(advice);
}

const struct schema *table_named(const struct schemas *all, const char *name, const char *path,
                                 problems *faults) {
    const struct schema *schema = schemas_find(all, name);
    if (schema) return schema;
    hint advice = hint_for(name, faults);
    problems_add(faults, (place){path, 0}, "no loaded module has the table \"%.80s\"; %s", name,
                 offer_tables(&advice, all));
    return NULL;
}

void refuse_unnamed(const struct schemas *all, const char *path, problems *faults) {
    hint advice = hint_for("", faults);
    problems_add(faults, (place){path, 0},
                 "no table's key, such as \"name\", is among its columns, so it is not clear "
                 "which table it is; %s",
                 offer_tables(&advice, all));
}
