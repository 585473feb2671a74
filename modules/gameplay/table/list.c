/* Splits a list at whichever mark it uses, and refuses one that could be split in two ways. */
#include "table/list.h"

#include <string.h>

#include "common/check.h"
#include "common/input/decimal.h"
#include "common/input/words.h"

enum { NAMES_MAX = 64, NUMBERS_MAX = 1024 };

typedef enum { BAR = 1 << 0, SEMICOLON = 1 << 1, COMMA = 1 << 2, LINE = 1 << 3 } separator;

/* Chinese and Japanese keyboards give the wide ones. */
static const struct {
    const char *text;
    separator kind;
} marks[] = {{"|", BAR},   {"\uff5c", BAR},   {";", SEMICOLON},  {"\uff1b", SEMICOLON},
             {",", COMMA}, {"\uff0c", COMMA}, {"\u3001", COMMA}, {"\n", LINE}};

typedef struct {
    span rest;
    unsigned separators;
    unsigned last; /* the one that ended the last item, or 0 */
} splitter;

/* The size of the separator that starts a text, or 0. */
static size_t separator_at(span text, unsigned wanted, unsigned *kind) {
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (text.at[0] != marks[i].text[0] || !(marks[i].kind & wanted)) continue;
        size_t size = strlen(marks[i].text);
        if (size > text.size || memcmp(text.at, marks[i].text, size) != 0) continue;
        *kind = marks[i].kind;
        return size;
    }
    return 0;
}

/* An item may be blank. A line break after a separator is only a space. */
static bool next_item(splitter *self, span *item) {
    span rest = self->rest = span_trim(self->rest);
    size_t size = 0, mark = 0;
    self->last = 0;
    while (size < rest.size && !(mark = separator_at((span){rest.at + size, rest.size - size},
                                                     self->separators, &self->last)))
        size++;
    *item = span_trim((span){rest.at, size});
    self->rest = (span){rest.at + size + mark, rest.size - size - mark};
    return rest.size > 0;
}

static span without_brackets(span text) {
    const char *pair = text.size >= 2 ? strchr("[]{}", text.at[0]) : NULL;
    bool has_pair = pair && strchr("[{", pair[0]) && text.at[text.size - 1] == pair[1];
    return has_pair ? (span){text.at + 1, text.size - 2} : text;
}

/* Decides what its commas are. Returns why it can't, or NULL. */
static const char *choose_separators(const reading *self, const cell *from, splitter *out) {
    span text = self->def->kind == TYD_COLUMN_NAMES ? from->text : without_brackets(from->text);
    *out = (splitter){text, .separators = BAR | SEMICOLON | COMMA | LINE};
    unsigned found = 0, commas = 0;
    span item;
    for (splitter trial = *out; next_item(&trial, &item); commas += trial.last == COMMA)
        found |= trial.last == LINE ? BAR : trial.last;

    bool may_be_decimal = self->def->kind == TYD_COLUMN_DOUBLES && !self->into->point_is_decimal &&
                          !memchr(text.at, '.', text.size) && !memmem(text.at, text.size, ", ", 2);
    if (may_be_decimal && found == COMMA && commas == 1 && !from->is_spread)
        return "it could be two numbers, or one with a decimal comma; put | between numbers, or "
               "after the only one";
    if (may_be_decimal && (found != COMMA || commas == 1)) {
        out->separators &= ~(unsigned)COMMA;
        found &= ~(unsigned)COMMA;
    }
    return found & (found - 1) ? "it has several kinds of separator; use one of | , and ; alone"
                               : NULL;
}

/* Numbers often count by their places, so a gap would shift the rest. */
static const char *number_fault(span item, bool follows_comma) {
    if (item.size == 0) return "one of its items is blank";
    if (decimal_has_gaps(item)) return "expected numbers with | , or ; between them";
    if (follows_comma && item.size == 3 && item.at[0] == '0' && strspn(item.at, "0123456789") >= 3)
        return "its comma could split off thousands; write those without one";
    return NULL;
}

typedef union {
    const char *name;
    int64_t integer;
    double real;
} any_item;

static bool read_item(const reading *self, span text, any_item *item) {
    if (self->def->kind == TYD_COLUMN_NAMES) return (item->name = value_read_name(self, text));
    if (self->def->kind == TYD_COLUMN_DOUBLES) return value_read_double(self, text, &item->real);
    return value_read_integer(self, text, &item->integer) &&
           (!self->def->table ||
            value_read_name(self, span_of(key_of_integer(item->integer).text)));
}

typedef struct {
    any_item items[NUMBERS_MAX];
    size_t count, seen;
} gathering;

static const char *read_items(const reading *self, const cell *from, gathering *all) {
    bool has_names = self->def->kind == TYD_COLUMN_NAMES;
    splitter text;
    const char *fault = choose_separators(self, from, &text);
    span item;
    for (unsigned before = 0; !fault && next_item(&text, &item); before = text.last) {
        if (has_names && item.size == 0) continue;
        if (++all->seen > (has_names ? NAMES_MAX : NUMBERS_MAX))
            return has_names ? "a list may have 64 names at most"
                             : "a list may have 1,024 numbers at most";
        if (!has_names && (fault = number_fault(item, before == COMMA))) break;
        all->count += read_item(self, item, &all->items[all->count]);
    }
    return fault;
}

void list_read(const reading *self, const cell *first) {
    _Static_assert(sizeof(any_item) == sizeof(char *), "the three kinds of list are alike");
    gathering all;
    all.count = all.seen = 0;
    cell *reported = &self->into->cells[self->index];
    int first_column = reported->column;
    for (const cell *each = first; each; each = each->next) {
        reported->column = each->column;
        const char *fault = value_is_blank(self, each->text) ? NULL : read_items(self, each, &all);
        if (!fault) continue;
        value_refuse(self, each->text, fault);
        break;
    }
    reported->column = first_column;
    if (all.count == 0) return;
    size_t size = all.count * sizeof(any_item);
    void *items = builder_need(self->into, bump_take(&self->into->table->memory, size));
    if (!items) return;
    tyd_names list = {memcpy(items, all.items, size), all.count};
    memcpy(self->field, &list, sizeof list);
}
