/* Drafts, fills and checks a library. */
#include "table/library.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "table/reader.h"

/* Each suggestion is a pass over a table's keys. */
enum { COMPARISONS_MAX = 1 << 20 };

/* Rows of another layout are left behind, but where they came from is not. */
static tyd_table *inherit(const struct library *base, const struct schema *schema) {
    tyd_table *earlier = (tyd_table *)library_find(base, schema->name);
    if (earlier && earlier->layout == schema->layout) return table_retain(earlier);
    tyd_table *empty = table_create(schema, earlier ? earlier->path : NULL);
    if (empty && earlier) empty->is_from_file = earlier->is_from_file;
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

void library_read(struct library *draft, const struct schemas *schemas,
                  const tyd_table_source *source, problems *faults) {
    tyd_table *table = source_read(schemas, source, faults);
    draft->lacks_a_file |= !table;
    if (!table) return;
    table->edition = draft->edition;
    tyd_table **slot = &draft->tables[position_of(draft, table->name)];
    if ((*slot)->edition == draft->edition) {
        problems_add(faults, (place){table->path, 0},
                     "the table \"%s\" is in %s too; keep one of them", table->name, (*slot)->path);
    }
    table_release(*slot);
    *slot = table;
}

#define TEXT_ENDINGS "csv|tsv|txt|json|jsonc"
#define WORKBOOK_ENDINGS "xlsx|xlsm|xlsb|xls|ods|numbers"

/* With no `table`, of any name. */
static bool is_file_of(const char *file, const char *table, const char *endings) {
    const char *dot = strrchr(file, '.');
    return dot && (!table || span_is((span){file, (size_t)(dot - file)}, table)) &&
           list_position(endings, span_of(dot + 1)) >= 0;
}

/* Returns how many files it found. */
static size_t read_from_folder(struct library *draft, const struct schemas *schemas, DIR *listing,
                               const char *folder, const char *table, const char *endings,
                               problems *faults) {
    size_t found = 0;
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_file_of(entry->d_name, table, endings)) continue;
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        library_read(draft, schemas, &(tyd_table_source){.table = table, .path = path}, faults);
        found++;
    }
    return found;
}

/* Excel keeps a lock file beside a workbook that is open. */
static void warn_of_workbooks(DIR *listing, const char *folder, problems *faults) {
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strchr("~.", entry->d_name[0]) || !is_file_of(entry->d_name, NULL, WORKBOOK_ENDINGS))
            continue;
        problems_warn(faults, (place){folder, 0},
                      "the workbook %s is not read; save each sheet as CSV, named after its table",
                      entry->d_name);
    }
}

void library_read_files(struct library *draft, const struct schemas *schemas, const char *folder,
                        const char *only, problems *faults) {
    DIR *listing = folder[0] ? opendir(folder) : NULL;
    if (folder[0] && !listing) {
        if (errno == ENOMEM) {
            problems_lack_memory(faults, (place){folder, 0});
            return;
        }
        problems_add(faults, (place){folder, 0}, "can't open the tables' folder: %s",
                     strerrordesc_np(errno));
        return;
    }
    size_t found = 0;
    for (size_t i = 0; i < schemas->count; i++) {
        const struct schema *schema = &schemas->items[i];
        if (only && !words_match(only, schema->name)) continue;
        /* A table that is only in a workbook is refused, as that is read. */
        if (listing && (read_from_folder(draft, schemas, listing, folder, schema->name,
                                         TEXT_ENDINGS, faults) ||
                        read_from_folder(draft, schemas, listing, folder, schema->name,
                                         WORKBOOK_ENDINGS, faults))) {
            found++;
        } else if (draft->tables[i]->is_from_file) {
            tyd_table_source source = {.table = schema->name, .path = draft->tables[i]->path};
            library_read(draft, schemas, &source, faults);
        } else if (listing && !schema->def.is_optional && !draft->tables[i]->path) {
            draft->lacks_a_file = true;
            problems_add(faults, (place){folder, 0},
                         "the table \"%s\" needs a file here: %s.csv or %s.json", schema->name,
                         schema->name, schema->name);
        }
    }
    if (!listing) return;
    if (!draft->lacks_a_file) warn_of_workbooks(listing, folder, faults);
    closedir(listing);
    if (found == 0 && !only) {
        problems_warn(faults, (place){folder, 0},
                      "no file here is named after a table, as %s.csv would be",
                      schemas->items[0].name);
    }
}

bool library_read_changed(struct library *draft, const struct library *base,
                          const struct schemas *schemas, const char *folder, problems *faults) {
    bool differs = !base || draft->count > schemas->count;
    while (draft->count > schemas->count) table_release(draft->tables[--draft->count]);
    for (size_t i = 0; i < draft->count; i++) {
        const char *name = schemas->items[i].name;
        const tyd_table *earlier = library_find(base, name);
        if (earlier && draft->tables[i] == earlier) continue;
        differs = true;
        library_read_files(draft, schemas, folder, name, faults);
        if (draft->tables[i]->edition != draft->edition && earlier && earlier->text.data)
            library_read(draft, schemas, &(tyd_table_source){name, earlier->path, earlier->text},
                         faults);
    }
    return differs;
}

static void check_export(const struct schemas *schemas, const tyd_column_def *column,
                         const tyd_table *from, const struct reference *reference,
                         problems *faults) {
    if (schemas_have_export(schemas, column, span_of(reference->key))) return;
    problems_add(faults, (place){from->path, reference->line},
                 "%s: the %s \"%s\" would be gone; take it out of the table first",
                 from->labels[reference->column], column->export_kind, reference->key);
}

static void refuse_reference(const tyd_table *from, const struct reference *reference,
                             const tyd_table *target, size_t *comparisons, problems *faults) {
    spelling guess = {.typed = reference->key};
    for (size_t i = 0; i < target->count && *comparisons < COMPARISONS_MAX; i++, ++*comparisons)
        spelling_consider(&guess, tyd_table_key(target, i));
    problems_add(faults, (place){from->path, reference->line},
                 "%s: \"%s\" is not in the table \"%s\"%s%s%s", from->labels[reference->column],
                 reference->key, target->name,
                 SUGGESTION(guess, target->path ? "" : ", which has no file"));
}

/* Whether it names a row. One that won't do is reported here. */
static bool resolves(const tyd_table *from, const struct reference *reference,
                     const tyd_table *target, problems *faults) {
    const struct referent *to = reference->to;
    const void *row = (to ? to->find : tyd_table_find)(target, reference->key);
    const char *fault = row && to && to->fault ? to->fault(row) : NULL;
    if (fault) {
        problems_add(faults, (place){from->path, reference->line}, "%s: \"%s\" %s",
                     from->labels[reference->column], reference->key, fault);
    }
    return row != NULL;
}

void library_check(const struct library *self, const struct schemas *schemas, problems *faults) {
    size_t comparisons = 0;
    for (size_t i = 0; i < schemas->count; i++) {
        const tyd_table *from = self->tables[i];
        bool has_no_file[COLUMNS_MAX] = {0}; /* as has been said */
        for (size_t r = 0; r < from->reference_count; r++) {
            const struct reference *reference = &from->references[r];
            const tyd_column_def *column = &schemas->items[i].columns[reference->column];
            if (column->export_kind && from->edition != self->edition)
                check_export(schemas, column, from, reference, faults);
            const tyd_table *target =
                library_find(self, reference->to ? reference->to->table : column->table);
            if (!target) continue;
            bool is_unknown =
                target->is_cut_short || (self->lacks_a_file && target->edition != self->edition);
            if (is_unknown || has_no_file[reference->column] ||
                resolves(from, reference, target, faults))
                continue;
            has_no_file[reference->column] = !target->path;
            refuse_reference(from, reference, target, &comparisons, faults);
        }
    }
}
