/* Sorts number formats by their codes. */
#include "sheet/styles.h"

#include "common/array.h"

enum { CODES_MAX = 1 << 16 };

typedef struct {
    styles *into;
    word_index codes; /* from an id to its format, plus 1 */
    bump_allocator ids;
} reader;

/* Those that ECMA-376 numbers itself, with its East Asian and Thai ones. */
static number_format built_in(const char *id) {
    static const struct {
        size_t first, last;
        number_format format;
    } ranges[] = {
        {3, 8, SHOWN_GROUPED},   {9, 10, SHOWN_AS_PERCENTAGE}, {14, 22, SHOWN_AS_DATE},
        {27, 36, SHOWN_AS_DATE}, {37, 44, SHOWN_GROUPED},      {46, 46, SHOWN_AS_HOURS},
        {45, 47, SHOWN_AS_DATE}, {50, 58, SHOWN_AS_DATE},      {67, 68, SHOWN_AS_PERCENTAGE},
        {71, 81, SHOWN_AS_DATE},
    };
    size_t number = 0;
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (part_number(id, ranges[i].last, &number) && number >= ranges[i].first)
            return ranges[i].format;
    }
    return SHOWN_PLAIN;
}

/* By its first section, leaving out what is quoted, escaped or in brackets, as [Red] is. */
static number_format format_of(const char *code) {
    number_format format = SHOWN_PLAIN;
    for (const char *at = code; *at && *at != ';'; at++) {
        if (*at == '[' && at[1] != ']' && at[1 + strspn(at + 1, "hHmMsS")] == ']')
            return SHOWN_AS_HOURS;
        if (*at == '"' || *at == '[') {
            if (!(at = strchr(at + 1, *at == '[' ? ']' : '"'))) break;
        } else if (strchr("\\_*", *at)) {
            at += at[1] != '\0';
        } else if (strchr("dDmMyYhHsS", *at)) {
            return SHOWN_AS_DATE;
        } else if (*at == '%') {
            return SHOWN_AS_PERCENTAGE;
        } else if (*at == ',') {
            format = SHOWN_GROUPED;
        }
    }
    return format;
}

static void add_code(part *from, reader *self, const char *id) {
    if (word_index_get(&self->codes, id)) return;
    if (self->codes.count == CODES_MAX) {
        part_fail(from, "a workbook may have %d number formats at most", CODES_MAX);
        return;
    }
    const char *kept = bump_copy(&self->ids, id, strlen(id));
    number_format format = format_of(part_attribute(from, "formatCode"));
    if (!kept || !word_index_add(&self->codes, kept, format + 1)) part_need(from, NULL);
}

static void on_open(part *from, void *context, const char *element) {
    reader *self = context;
    styles *into = self->into;
    const char *id = part_attribute(from, "numFmtId");
    if (strcmp(element, "numFmt") == 0 && part_is_in(from, "numFmts")) add_code(from, self, id);
    if (strcmp(element, "xf") != 0 || !part_is_in(from, "cellXfs")) return;
    if (!ARRAY_EXTEND(into->formats, into->count) && !part_need(from, NULL)) return;
    uint32_t own = word_index_get(&self->codes, id);
    into->formats[into->count++] = (uint8_t)(own ? own - 1 : built_in(id));
}

bool styles_read(styles *self, archive *from, const char *name) {
    reader reading = {.into = self};
    bool is_read = archive_read(from, name, (part_handlers){on_open, .context = &reading});
    word_index_free(&reading.codes);
    bump_free(&reading.ids);
    return is_read;
}

void styles_free(styles *self) {
    free(self->formats);
}
