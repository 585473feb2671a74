/* Copies and checks tables' definitions, and matches headings to their columns. */
#include "table/schema.h"

#include "common/defs.h"
#include "common/spelling.h"

enum { ROW_SIZE_MAX = 4096, HEADING_MAX = 64, STEM_MIN = 3 };

typedef struct bare_heading {
    char text[HEADING_MAX + 1];
} bare_heading;

/* "Duration (ms)", "durationMs" and Luban's "duration_ms#default=1" or "duration_ms&group=s" are
 * all "durationms". A heading that starts with # is a note, and comes to nothing. */
static bare_heading strip(span heading) {
    bare_heading bare = {0};
    size_t size = 0;
    for (size_t i = 0; i < heading.size && heading.at[i] != '#' && size < HEADING_MAX; i++) {
        if (heading.at[i] == '&' && memchr(heading.at + i, '=', heading.size - i)) break;
        if (strncmp(heading.at + i, "\u00a0", 2) == 0) {
            i++;
        } else if (!strchr(" \n\t_-.:*()[]", heading.at[i])) {
            bare.text[size++] = heading.at[i];
        }
    }
    return bare;
}

int schema_column(const struct schema *self, span heading) {
    bare_heading bare = strip(heading);
    for (size_t i = 0; bare.text[0] && i < self->column_count; i++) {
        if (words_match(bare.text, self->headings[i].text)) return (int)i;
    }
    return NO_COLUMN;
}

bool schema_heads_key(const struct schema *self, span heading) {
    bare_heading bare = strip(heading);
    return words_match(bare.text, self->headings[0].text);
}

bool column_is_list(const tyd_column_def *column) {
    return column->kind == TYD_COLUMN_NAMES || column->kind == TYD_COLUMN_INTEGERS ||
           column->kind == TYD_COLUMN_DOUBLES;
}

bool column_has_numbers(const tyd_column_def *column) {
    return column->kind != TYD_COLUMN_TEXT && column->kind != TYD_COLUMN_NAME &&
           column->kind != TYD_COLUMN_NAMES && column->kind != TYD_COLUMN_BOOLEAN &&
           column->kind != TYD_COLUMN_CHOICE;
}

int schema_sheet_column(const struct schema *self, span heading) {
    int exact = schema_column(self, heading);
    if (exact != NO_COLUMN) return exact;
    bare_heading bare = strip(heading);
    size_t whole = strlen(bare.text), size = whole;
    while (size > 0 && bare.text[size - 1] >= '0' && bare.text[size - 1] <= '9') size--;
    if (size == 0 || size == whole) return NO_COLUMN;
    bare.text[size] = 's';
    for (size_t i = 0; i < self->column_count; i++) {
        const char *name = self->headings[i].text;
        if (column_is_list(&self->columns[i]) &&
            (span_is((span){bare.text, size}, name) || span_is((span){bare.text, size + 1}, name)))
            return (int)i;
    }
    return NO_COLUMN;
}

int schema_near_column(const struct schema *self, span heading, const bool is_present[COLUMNS_MAX],
                       bool wants_present) {
    bare_heading bare = strip(heading);
    spelling guess = {.typed = bare.text};
    int nearest = NO_COLUMN;
    for (size_t i = 0; bare.text[0] && i < self->column_count; i++) {
        if (is_present[i] != wants_present) continue;
        spelling_consider(&guess, self->headings[i].text);
        if (guess.nearest == self->headings[i].text) nearest = (int)i;
    }
    return nearest;
}

/* Without a plural's s. False if too little is left to mean anything inside another word. */
static bool cut_to_stem(bare_heading *bare) {
    size_t size = strlen(bare->text);
    if (size > 0 && strchr("sS", bare->text[size - 1])) bare->text[--size] = '\0';
    return size >= STEM_MIN;
}

int schema_overlapping_column(const struct schema *self, span heading,
                              const bool is_present[COLUMNS_MAX]) {
    bare_heading typed = strip(heading);
    if (!cut_to_stem(&typed)) return NO_COLUMN;
    for (size_t i = 0; i < self->column_count; i++) {
        bare_heading known = self->headings[i];
        if (is_present[i] || !cut_to_stem(&known)) continue;
        const char *within = strcasestr(typed.text, known.text);
        /* A game may have had its own pack_size since before there was a pack. */
        if (within == typed.text && self->columns[i].is_new) continue;
        if (within || strcasestr(known.text, typed.text)) return (int)i;
    }
    return NO_COLUMN;
}

static bool field_fits(const tyd_column_def *column) {
    switch (column->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME: return column->size == sizeof(char *);
    case TYD_COLUMN_NAMES:
    case TYD_COLUMN_INTEGERS:
    case TYD_COLUMN_DOUBLES: return column->size == sizeof(tyd_names); /* all are alike */
    case TYD_COLUMN_INTEGER:
        return column->size == sizeof(int32_t) || column->size == sizeof(int64_t);
    case TYD_COLUMN_FIXED:
    case TYD_COLUMN_MILLISECONDS: return column->size == sizeof(int64_t);
    case TYD_COLUMN_DOUBLE: return column->size == sizeof(double);
    case TYD_COLUMN_BOOLEAN: return column->size == sizeof(bool);
    case TYD_COLUMN_CHOICE: return column->size == sizeof(int);
    }
    return false;
}

static const char *column_fault(const struct schemas *all, const struct schema *self,
                                size_t index) {
    const tyd_column_def *column = &self->columns[index];
    bool has_names = column->kind == TYD_COLUMN_NAME || column->kind == TYD_COLUMN_NAMES;
    bool is_integer = column->kind == TYD_COLUMN_INTEGER;
    if (schema_column(self, span_of(column->name)) != (int)index) return "needs a name of its own";
    if (!field_fits(column)) return "has a field whose type does not suit its kind; use TYD_FIELD";
    if (column->offset > ROW_SIZE_MAX || column->offset + column->size > self->def.row_size)
        return "lies outside the row_size";
    if (index == 0 && column->kind != TYD_COLUMN_NAME && !is_integer)
        return "is the key, so it must be a name or an integer";
    if (column->kind == TYD_COLUMN_CHOICE && !column->choices) return "has no choices";
    bool has_integers = is_integer || column->kind == TYD_COLUMN_INTEGERS;
    if (!has_names && (column->export_kind || column->column || (column->table && !has_integers)))
        return "is of a kind that can't refer to anything";
    if (column->table && !schemas_find(all, column->table))
        return "refers to a table that no module exports";
    int other = column->column ? schema_column(self, span_of(column->column)) : NO_COLUMN;
    if (column->column && (other == NO_COLUMN || self->columns[other].kind != TYD_COLUMN_NAMES))
        return "refers to no column of names";
    return NULL;
}

/* FNV-1a. */
static uint64_t hash_more(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t layout_of(const struct schema *self) {
    uint64_t hash = hash_more(0xcbf29ce484222325, &self->def.row_size, sizeof self->def.row_size);
    for (const tyd_column_def *each = self->columns; each < self->columns + self->column_count;
         each++) {
        const size_t numbers[] = {each->offset, each->size, each->kind};
        const char *texts[] = {each->name, each->choices, each->table, each->export_kind,
                               each->column};
        hash = hash_more(hash, numbers, sizeof numbers);
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            const char *text = texts[i] ? texts[i] : "";
            hash = hash_more(hash, text, strlen(text) + 1);
        }
    }
    return hash;
}

static void copy_schema(struct schemas *all, const tyd_export_def *export, problems *faults) {
    struct schema *self = &all->items[all->count++];
    const tyd_table_def *def = &self->def;
    place where = {export->name, 0};
    self->name = export->name;
    self->def = EXPORT_VALUE(tyd_table_def, export);
    if (!LIST_IS_SOUND(def->columns) || def->columns.count == 0 ||
        def->columns.count > COLUMNS_MAX || def->row_size > ROW_SIZE_MAX) {
        problems_add(faults, where,
                     "a table needs 1 to %d TYD_COLUMNS, and a row of up to %d bytes", COLUMNS_MAX,
                     ROW_SIZE_MAX);
        return;
    }
    self->columns = bump_take(&all->memory, def->columns.count * sizeof *self->columns);
    self->headings = bump_take(&all->memory, def->columns.count * sizeof *self->headings);
    if (!problems_need(faults, where, self->columns ? self->headings : NULL)) return;
    for (; self->column_count < def->columns.count; self->column_count++) {
        tyd_column_def *column = &self->columns[self->column_count];
        *column = def->columns.items[self->column_count];
        if (!column->name) column->name = "";
        self->headings[self->column_count] = strip(span_of(column->name));
    }
    self->columns[0].is_required = true;
    self->layout = layout_of(self);
}

bool schemas_gather(const tyd_ctx *ctx, struct schemas *self, problems *faults) {
    *self = (struct schemas){0};
    size_t count = 0;
    while (tyd_export_at(ctx, count)) count++;
    self->exports = bump_take(&self->memory, count * sizeof *self->exports);
    self->items = self->exports ? bump_take(&self->memory, count * sizeof *self->items) : NULL;
    if (!problems_need(faults, COMMAND_LINE, self->items)) return false;

    size_t earlier_faults = faults->count;
    while (self->export_count < count) {
        tyd_export_def export = tyd_export_at(ctx, self->export_count)->def;
        self->exports[self->export_count++] = export;
        if (strcmp(export.kind, "table") == 0) copy_schema(self, &export, faults);
    }
    for (const struct schema *each = self->items; each < self->items + self->count; each++) {
        for (size_t i = 0; i < each->column_count; i++) {
            const char *fault = column_fault(self, each, i);
            if (!fault) continue;
            problems_add(faults, (place){each->name, 0}, "the table's column \"%s\" %s",
                         each->columns[i].name, fault);
        }
    }
    return faults->count == earlier_faults;
}

void schemas_free(struct schemas *self) {
    bump_free(&self->memory);
}

const struct schema *schemas_find(const struct schemas *self, const char *name) {
    return schemas_find_span(self, (span){name, strlen(name)});
}

const struct schema *schemas_find_span(const struct schemas *self, span name) {
    for (size_t i = 0; i < self->count; i++) {
        if (span_is(name, self->items[i].name)) return &self->items[i];
    }
    return NULL;
}

bool export_index(const tyd_ctx *ctx, const char *kind, const char *name, uint32_t *index) {
    const tyd_export *each;
    for (*index = 0; (each = tyd_export_at(ctx, *index)); ++*index) {
        if (strcmp(each->def.kind, kind) == 0 && words_match(each->def.name, name)) return true;
    }
    return false;
}

bool schemas_have_export(const struct schemas *self, const tyd_column_def *column, span name) {
    for (const tyd_export_def *each = self->exports; each < self->exports + self->export_count;
         each++) {
        if (span_is(name, each->name) && strcmp(each->kind, column->export_kind) == 0) return true;
    }
    return list_position(column->choices, name) >= 0;
}
