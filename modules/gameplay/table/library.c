/* Drafts, fills and checks a library. */
#include "table/library.h"

#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"

/* Each suggestion is a pass over a table's keys. */
enum { COMPARISONS_MAX = 1 << 20 };

/* Rows of another layout are left behind, but where they came from is not. */
static tyd_table *inherit(const struct library *base, const struct schema *schema) {
    tyd_table *earlier = (tyd_table *)library_find(base, schema->name);
    if (earlier && earlier->layout == schema->layout) return table_retain(earlier);
    tyd_table *empty = table_create(schema, earlier ? earlier->path : NULL);
    if (!empty || !earlier) return empty;
    empty->is_from_file = earlier->is_from_file;
    empty->is_found_by_name = earlier->is_found_by_name;
    return empty;
}

struct library *library_draft(const struct library *base, const struct schemas *schemas,
                              problems *faults) {
    size_t room = schemas->count + (base ? base->count : 0);
    struct library *self = calloc(1, sizeof *self + room * sizeof(tyd_table *));
    if (!problems_need(faults, COMMAND_LINE, self)) return NULL;
    self->edition = base ? base->edition + 1 : 1;
    for (; self->count < schemas->count; self->count++) {
        tyd_table *table = inherit(base, &schemas->items[self->count]);
        if (!problems_need(faults, COMMAND_LINE, table)) {
            library_free(self);
            return NULL;
        }
        self->tables[self->count] = table;
    }
    for (size_t i = 0; base && i < base->count; i++) {
        if (!schemas_find(schemas, base->tables[i]->name))
            self->tables[self->count++] = table_retain(base->tables[i]);
    }
    return self;
}

void library_free(void *library) {
    struct library *self = library;
    for (size_t i = 0; self && i < self->count; i++) table_release(self->tables[i]);
    free(self);
}

static size_t position_of(const struct library *self, const char *name) {
    size_t i = 0;
    while (i < self->count && !words_match(self->tables[i]->name, name)) i++;
    return i;
}

const tyd_table *library_find(const struct library *self, const char *name) {
    if (!self || !name) return NULL;
    size_t position = position_of(self, name);
    return position < self->count ? self->tables[position] : NULL;
}

void library_put(struct library *draft, tyd_table *table, problems *faults) {
    table->edition = draft->edition;
    tyd_table **slot = &draft->tables[position_of(draft, table->name)];
    if ((*slot)->edition == draft->edition) {
        problems_add(faults, (place){table->path, 0},
                     "the table \"%s\" is in %s too; keep one of them", table->name, (*slot)->path);
    }
    table_release(*slot);
    *slot = table;
}

/* A reference, and the column that has it. */
typedef struct {
    const struct reference *reference;
    const tyd_column_def *column;
} use;

static void check_export(const struct schemas *schemas, use from, problems *faults) {
    const char *key = from.reference->key;
    if (schemas_have_export(schemas, from.column, span_of(key))) return;
    place_complain(faults, from.reference->where, from.column->name,
                   "the %s \"%s\" would be gone; take it out of the table first",
                   from.column->export_kind, key);
}

static void refuse_reference(use from, const tyd_table *target, size_t *comparisons,
                             problems *faults) {
    spelling guess = {.typed = from.reference->key};
    for (size_t i = 0; i < target->count && *comparisons < COMPARISONS_MAX; i++, ++*comparisons)
        spelling_consider(&guess, tyd_table_key(target, i));
    place_complain(faults, from.reference->where, from.column->name,
                   "\"%s\" is not in the table \"%s\"%s%s%s", from.reference->key, target->name,
                   SUGGESTION(guess, target->path ? "" : ", which has no file"));
}

static bool refuse_mix_up(const struct library *self, use from, problems *faults) {
    const struct reference *named = from.reference;
    const struct mix_up *mix_up = named->to ? named->to->mix_up : NULL;
    if (!mix_up || !tyd_table_find(library_find(self, mix_up->table), named->key)) return false;
    place_complain(faults, named->where, from.column->name, "\"%s\" is not in the table \"%s\"; %s",
                   named->key, named->to->table, mix_up->advice);
    return true;
}

/* Whether it names a row, or needs none. A row that won't do is reported here. */
static bool resolves(use from, const tyd_table *target, problems *faults) {
    const struct referent *to = from.reference->to;
    const char *key = from.reference->key;
    const void *row = (to ? to->find : tyd_table_find)(target, key);
    const char *fault = row && to && to->fault ? to->fault(row) : NULL;
    if (fault)
        place_complain(faults, from.reference->where, from.column->name, "\"%s\" %s", key, fault);
    return row || list_position(from.column->choices, span_of(key)) >= 0;
}

void library_check(const struct library *self, const struct schemas *schemas, problems *faults) {
    size_t comparisons = 0;
    for (size_t i = 0; i < schemas->count; i++) {
        const tyd_table *table = self->tables[i];
        bool has_no_file[COLUMNS_MAX] = {0}; /* as has been said */
        for (size_t r = 0; r < table->reference_count; r++) {
            const struct reference *reference = &table->references[r];
            use from = {reference, &schemas->items[i].columns[reference->column]};
            if (from.column->export_kind && table->edition != self->edition)
                check_export(schemas, from, faults);
            const tyd_table *target =
                library_find(self, reference->to ? reference->to->table : from.column->table);
            if (!target) continue;
            bool is_unknown =
                target->is_cut_short || (self->lacks_a_file && target->edition != self->edition);
            if (is_unknown || has_no_file[reference->column] || resolves(from, target, faults))
                continue;
            has_no_file[reference->column] = !target->path;
            if (!refuse_mix_up(self, from, faults))
                refuse_reference(from, target, &comparisons, faults);
        }
    }
}
