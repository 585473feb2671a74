/* Names as people type them: with stray spaces, in any case, and in lists. */
#pragma once

#include <tickyard/actor.h>

/* Part of a text. */
typedef struct {
    const char *at;
    size_t size;
} span;

/* For "%.*s", with a bound that suits a message. */
#define QUOTED(text) (int)((text).size < 80 ? (text).size : 80), (text).at

/* Without spaces at either end, no-break, ideographic and zero-width ones included. */
span span_trim(span text);
span span_of(const char *text);

/* These ignore ASCII case, whatever the locale. */
bool span_is(span text, const char *word);
bool words_match(const char *a, const char *b);

/* Takes the next item that is not blank from a list such as "a|b". False at its end. */
bool list_next(span *list, span *item);

/* Where `word` is in such a list, from 0, or -1. The list may be NULL. */
int list_position(const char *list, span word);

/* Why a text can't be a name, or NULL. */
const char *name_fault(span text);

/* Copies a name, and zeroes the rest. False if it is NULL, empty or too long. */
bool name_copy(char copy[TYD_NAME_MAX + 1], const char *name);

/* A hash map from words that someone else owns to numbers above 0. Zero is an empty one. */
typedef struct {
    struct word_cell *cells;
    size_t capacity;
    size_t count;
} word_index;

/* 0 if there is none. */
uint32_t word_index_get(const word_index *self, const char *word);

/* For a word that it does not have. False if memory runs out. */
bool word_index_add(word_index *self, const char *word, uint32_t number);

void word_index_free(word_index *self);
