/* Trims, compares, splits and indexes words. */
#include "common/input/words.h"

#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

static const char *const spaces[] = {" ",      "\t",     "\n",     "\u00a0",
                                     "\u202f", "\u3000", "\u200b", "\ufeff"};

/* The size of the space at one end of a text, or 0. */
static size_t space_at(span text, bool is_end) {
    unsigned char edge = text.size ? (unsigned char)text.at[is_end ? text.size - 1 : 0] : '.';
    for (size_t i = 0; (edge <= ' ' || edge >= 0x80) && i < COUNT_OF(spaces); i++) {
        size_t size = strlen(spaces[i]);
        if (size > text.size) continue;
        if (memcmp(text.at + (is_end ? text.size - size : 0), spaces[i], size) == 0) return size;
    }
    return 0;
}

span span_trim(span text) {
    for (size_t size; (size = space_at(text, false));)
        text = (span){text.at + size, text.size - size};
    for (size_t size; (size = space_at(text, true));) text.size -= size;
    return text;
}

span span_of(const char *text) {
    return span_trim((span){text, strlen(text)});
}

static unsigned char lower(char letter) {
    return (unsigned char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool spans_match(span a, span b) {
    if (a.size != b.size) return false;
    for (size_t i = 0; i < a.size; i++) {
        if (lower(a.at[i]) != lower(b.at[i])) return false;
    }
    return true;
}

bool span_is(span text, const char *word) {
    return spans_match(text, (span){word, strlen(word)});
}

bool words_match(const char *a, const char *b) {
    while (*a && lower(*a) == lower(*b)) a++, b++;
    return !*a && !*b;
}

/* The size of the bar at the start of a text, or 0. Chinese keyboards give the wide one. */
static size_t bar_at(span text) {
    if (text.at[0] == '|' || text.at[0] == '\n') return 1;
    return text.size >= 3 && memcmp(text.at, "\uff5c", 3) == 0 ? 3 : 0;
}

bool list_next(span *list, span *item) {
    *item = (span){list->at, 0};
    while (item->size == 0 && list->size > 0) {
        size_t size = 0, bar = 0;
        while (size < list->size && !(bar = bar_at((span){list->at + size, list->size - size})))
            size++;
        *item = span_trim((span){list->at, size});
        *list = (span){list->at + size + bar, list->size - size - bar};
    }
    return item->size > 0;
}

int list_position(const char *list, span word) {
    span rest = span_of(list ? list : ""), item;
    for (int position = 0; list_next(&rest, &item); position++) {
        if (spans_match(item, word)) return position;
    }
    return -1;
}

const char *name_fault(span text) {
    if (text.size > TYD_NAME_MAX) return "a name may have 55 bytes at most";
    for (size_t i = 0, step; i < text.size; i += step) {
        step = utf8_decode(text.at + i, &(uint32_t){0});
        if (step == 0) return "a name must be UTF-8";
        if ((unsigned char)text.at[i] < ' ')
            return "a name can't hold a tab, a line break or any control character";
        if (text.at[i] == '|') return "expected one name, not a list";
    }
    return NULL;
}

bool name_copy(char copy[TYD_NAME_MAX + 1], const char *name) {
    size_t size = name ? strnlen(name, TYD_NAME_MAX + 1) : 0;
    memset(copy, 0, TYD_NAME_MAX + 1);
    return size > 0 && size <= TYD_NAME_MAX && memcpy(copy, name, size);
}

struct word_cell {
    const char *word;
    uint32_t hash;
    uint32_t number;
};

/* FNV-1a, whose upper half is the better one. */
static uint32_t hash_of(const char *word) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *word; word++) hash = (hash ^ lower(*word)) * UINT64_C(0x100000001b3);
    return (uint32_t)(hash ^ hash >> 32);
}

/* The word's cell, or the empty one where it would go. */
static struct word_cell *find_cell(const word_index *self, const char *word, uint32_t hash) {
    for (size_t at = hash;; at++) {
        struct word_cell *cell = &self->cells[at & (self->capacity - 1)];
        if (!cell->word || (cell->hash == hash && words_match(cell->word, word))) return cell;
    }
}

uint32_t word_index_get(const word_index *self, const char *word) {
    return self->cells ? find_cell(self, word, hash_of(word))->number : 0;
}

static bool grow(word_index *self) {
    word_index grown = {.capacity = MAX(2 * self->capacity, 16), .count = self->count};
    if (!(grown.cells = calloc(grown.capacity, sizeof *grown.cells))) return false;
    for (size_t i = 0; i < self->capacity; i++) {
        struct word_cell cell = self->cells[i];
        if (cell.word) *find_cell(&grown, cell.word, cell.hash) = cell;
    }
    free(self->cells);
    *self = grown;
    return true;
}

bool word_index_add(word_index *self, const char *word, uint32_t number) {
    if (2 * self->count >= self->capacity && !grow(self)) return false;
    uint32_t hash = hash_of(word);
    *find_cell(self, word, hash) = (struct word_cell){word, hash, number};
    self->count++;
    return true;
}

void word_index_free(word_index *self) {
    free(self->cells);
    *self = (word_index){0};
}
