/* A workbook's texts, which may come in runs of different fonts. */
#pragma once

#include "sheet/archive.h"

/* Gathers the element that has just opened, if it is text that a cell shows. */
void rich_text_gather(part *from, const char *element);

/* What has been gathered, trimmed, and with "\n" between its lines. */
span rich_text_keep(part *from, bump_allocator *memory);

/* Those that cells refer to by number. Zero is empty. */
typedef struct {
    span *items;
    size_t count;
    bump_allocator memory;
} shared_texts;

/* False after adding a problem. */
bool shared_texts_read(shared_texts *self, archive *from, const char *name);
void shared_texts_free(shared_texts *self);
