/* Joins runs of text, and undoes their escapes. */
#include "sheet/rich_text.h"

#include "common/array.h"
#include "common/input/text_file.h"

enum { ESCAPE_SIZE = sizeof "_x000D_" - 1, TEXTS_MAX = 1 << 23 };
enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, SURROGATES = 0x400 };

/* Japanese has a guide to pronunciation beside its text, in <rPh>. */
void rich_text_gather(part *from, const char *element) {
    if (strcmp(element, "t") == 0 && !part_is_in(from, "rPh")) part_gather(from);
}

/* The UTF-16 unit that _x000D_ stands for, or 0. */
static uint32_t escape_at(const char *text) {
    bool is_escape = text[0] == '_' && text[1] == 'x' &&
                     strspn(text + 2, "0123456789abcdefABCDEF") == 4 && text[6] == '_';
    return is_escape ? (uint32_t)strtoul(text + 2, NULL, 16) : 0;
}

/* The size of the escape that starts a text, or 0 if that stands for no character. */
static size_t read_escape(const char *text, uint32_t *character) {
    *character = escape_at(text);
    if (*character == 0 || *character - LOW_SURROGATES < SURROGATES) return 0;
    if (*character - HIGH_SURROGATES >= SURROGATES) return ESCAPE_SIZE;
    uint32_t low = escape_at(text + ESCAPE_SIZE) - LOW_SURROGATES;
    *character = 0x10000 + (*character - HIGH_SURROGATES) * SURROGATES + low;
    return low < SURROGATES ? 2 * ESCAPE_SIZE : 0;
}

static char *put_utf8(char *out, uint32_t character) {
    int rest = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    *out++ = (char)(leads[rest] | character >> 6 * rest);
    while (rest-- > 0) *out++ = (char)(0x80 | (character >> 6 * rest & 0x3f));
    return out;
}

static void unescape(char *text) {
    uint32_t character;
    for (const char *in = text; *in;) {
        size_t size = read_escape(in, &character);
        if (size > 0) {
            text = put_utf8(text, character);
            in += size;
        } else {
            *text++ = *in++;
        }
    }
    *text = '\0';
}

span rich_text_keep(part *from, bump_allocator *memory) {
    char *text = part_take_text(from);
    unescape(text);
    text_unify_lines(text);
    return part_keep(from, memory, text);
}

static void on_open(part *from, void *context, const char *element) {
    rich_text_gather(from, element);
}

static void on_close(part *from, void *context, const char *element) {
    shared_texts *self = context;
    if (strcmp(element, "si") != 0) return;
    if (self->count == TEXTS_MAX) {
        part_fail(from, "a workbook may have %d different texts at most", TEXTS_MAX);
    } else if (ARRAY_EXTEND(self->items, self->count) || part_need(from, NULL)) {
        self->items[self->count++] = rich_text_keep(from, &self->memory);
    }
}

bool shared_texts_read(shared_texts *self, archive *from, const char *name) {
    return archive_read(from, name, (part_handlers){on_open, on_close, .context = self});
}

void shared_texts_free(shared_texts *self) {
    free(self->items);
    bump_free(&self->memory);
}
