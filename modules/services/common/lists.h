/* Short lists of texts, such as accounts: in a message, and in an actor's own state. */
#pragma once

#include <tickyard/tickyard.h>

/* The place of a text, or `count` if it is not there. */
size_t texts_find(char *const *items, size_t count, const char *text);

#define TEXTS_HAVE(message, field, text) \
    (texts_find((message)->field, (message)->n_##field, text) < (message)->n_##field)

/* Has a message's list hold the text once, or not at all. */
#define TEXTS_HOLD(ctx, message, field, text, is_wanted) \
    texts_hold(ctx, &(message)->base, &(message)->field, (message)->n_##field, text, is_wanted)

tyd_status texts_hold(tyd_ctx *ctx, struct ProtobufCMessage *message, char ***field, size_t count,
                      const char *text, bool is_wanted);

/* A copy that outlasts a handler. Zero is empty. */
typedef struct {
    char **items;
    size_t count;
} text_list;

tyd_status text_list_set(text_list *self, char *const *items, size_t count);
void text_list_free(text_list *self);

static inline bool text_list_has(const text_list *self, const char *text) {
    return texts_find(self->items, self->count, text) < self->count;
}
