/* Searches, changes and copies lists of texts. */
#include "common/lists.h"

#include <stdlib.h>
#include <string.h>

size_t texts_find(char *const *items, size_t count, const char *text) {
    size_t place = 0;
    while (place < count && strcmp(items[place], text) != 0) place++;
    return place;
}

tyd_status texts_hold(tyd_ctx *ctx, struct ProtobufCMessage *message, char ***field, size_t count,
                      const char *text, bool is_wanted) {
    size_t place = texts_find(*field, count, text);
    if (is_wanted == (place < count)) return TYD_OK;
    if (is_wanted)
        return tyd_set_text(ctx, tyd_append(ctx, message, (void *)field), tyd_text(text));
    return tyd_remove(ctx, message, (void *)field, place) ? TYD_OK : TYD_NO_MEMORY;
}

/* The texts follow their pointers, in one block. */
tyd_status text_list_set(text_list *self, char *const *items, size_t count) {
    size_t size = count * sizeof *items;
    for (size_t i = 0; i < count; i++) size += strlen(items[i]) + 1;
    char **copy = count > 0 ? (char **)malloc(size) : NULL;
    if (count > 0 && !copy) return TYD_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        copy[i] = i == 0 ? (char *)(copy + count) : strchr(copy[i - 1], '\0') + 1;
        memcpy(copy[i], items[i], strlen(items[i]) + 1);
    }
    text_list_free(self);
    *self = (text_list){copy, count};
    return TYD_OK;
}

void text_list_free(text_list *self) {
    free((void *)self->items);
    *self = (text_list){0};
}
