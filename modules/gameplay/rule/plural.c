/* Tries each ending that a plural may have. */
#include "rule/plural.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/input/words.h"

const void *find_singular(const tyd_table *table, const char *name) {
    static const char *const endings[][2] = {
        {"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}, {"ves", "fe"}, {"men", "man"}};
    const void *row = NULL;
    for (size_t i = 0, size = strlen(name); i < COUNT_OF(endings) && !row; i++) {
        size_t ending = strlen(endings[i][0]);
        if (ending >= size || !words_match(name + size - ending, endings[i][0])) continue;
        char singular[TYD_NAME_MAX + 1];
        snprintf(singular, sizeof singular, "%.*s%s", (int)(size - ending), name, endings[i][1]);
        row = tyd_table_find(table, singular);
    }
    return row;
}
