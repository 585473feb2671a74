/* A circular list whose links live in its items. The list itself is one more link. */
#pragma once

#include <stdbool.h>

#include "common/check.h"

typedef struct list {
    struct list *next;
    struct list *previous;
} list;

/* Makes an empty list, or an item that is in none. */
static inline void list_init(list *self) {
    self->next = self->previous = self;
}

static inline bool list_is_empty(const list *self) {
    return self->next == self;
}

static inline size_t list_length(const list *self) {
    size_t length = 0;
    for (const list *item = self->next; item != self; item = item->next) length++;
    return length;
}

static inline void list_append(list *self, list *item) {
    item->next = self;
    item->previous = self->previous;
    self->previous->next = item;
    self->previous = item;
}

/* Harmless for an item that is in no list. */
static inline void list_remove(list *item) {
    item->previous->next = item->next;
    item->next->previous = item->previous;
    list_init(item);
}

/* The struct that holds the first item in its `member`, or NULL if the list is empty. */
#define LIST_FIRST(self, type, member) \
    (list_is_empty(self) ? NULL : CONTAINER_OF((self)->next, type, member))

/* Declares `each`, and runs the statement that follows for each item. That may remove its own item.
 * To leave early, return: a break only goes on to the next. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LIST_FOR_EACH(each, self, type, member)                                             \
    for (list *each##_link = (self)->next, *each##_next = each##_link->next;                \
         each##_link != (self); each##_link = each##_next, each##_next = each##_next->next) \
        for (type *each = CONTAINER_OF(each##_link, type, member); each; each = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */
