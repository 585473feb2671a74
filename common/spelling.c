/* Edit distance, ignoring case, where swapping two neighbours is one edit. */
#include "common/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "common/check.h"

enum { WORD_MAX = 64, SHORTEST_PREFIX = 3 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    unsigned char cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                int replace = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
                best = MIN(replace, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_size][b_size];
}

void spelling_consider(spelling *self, const char *known) {
    size_t typed_size = strlen(self->typed);
    size_t known_size = strlen(known);
    if (typed_size > WORD_MAX || known_size > WORD_MAX) return;

    size_t distance = edit_distance(self->typed, typed_size, known, known_size);
    size_t shared = MIN(typed_size, known_size);
    /* A word that only lacks its unit, such as "tick" for "tick_ms", is close at any length. */
    bool is_prefix = shared >= SHORTEST_PREFIX && strncasecmp(self->typed, known, shared) == 0;
    bool is_close = is_prefix || distance <= (MAX(typed_size, known_size) + 1) / 3;
    if (is_close && (!self->nearest || distance < self->distance)) {
        self->nearest = known;
        self->distance = distance;
    }
}
