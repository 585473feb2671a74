/* Deals a workbook's sheets to tables, and reads each table from its own. */
#include "table/book.h"

#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "table/naming.h"
#include "table/sheet_rows.h"

struct book_sheet {
    const struct schema *owner; /* or NULL */
    bool is_named;              /* after that */
};

/* Declares `i`. */
#define FOR_EACH_SHEET(self) for (size_t i = 0; i < (self)->file.sheet_count; i++)

static bool is_notes(const workbook_sheet *page) {
    return !page->part || page->name[0] == '#' || page->name[0] == '_';
}

static bool is_free(const book *self, size_t index) {
    const workbook_sheet *page = &self->file.sheets[index];
    return !self->sheets[index].owner && !page->is_hidden && !is_notes(page);
}

static cell_place place_of_sheet(const book *self, size_t index) {
    return (cell_place){self->path, .sheet = self->file.sheets[index].name};
}

bool book_has(const book *self, const struct schema *schema) {
    FOR_EACH_SHEET (self) {
        if (self->sheets[i].owner == schema) return true;
    }
    return false;
}

static void take_rest(book *self, const struct schema *schema) {
    if (book_has(self, schema)) return;
    FOR_EACH_SHEET (self) {
        if (is_free(self, i)) self->sheets[i].owner = schema;
    }
}

bool book_open(book *self, const struct schemas *schemas, tyd_bytes bytes, const char *path,
               problems *faults) {
    *self = (book){schemas, path, .faults = faults};
    if (!workbook_open(&self->file, bytes, path, faults)) return false;
    self->sheets = calloc(self->file.sheet_count, sizeof *self->sheets);
    if (!problems_need(faults, (place){path, 0}, self->sheets)) return false;
    FOR_EACH_SHEET (self) {
        const workbook_sheet *page = &self->file.sheets[i];
        const struct schema *owner = page->part ? schemas_find(schemas, page->name) : NULL;
        self->sheets[i] = (struct book_sheet){owner, owner != NULL};
        self->is_by_names |= owner != NULL;
    }
    const struct schema *own = file_namesake(schemas, path);
    if (own) take_rest(self, own);
    self->is_by_names |= own != NULL;
    return true;
}

void book_close(book *self) {
    workbook_close(&self->file);
    free(self->sheets);
}

void book_offer(book *self, const struct schema *schema) {
    if (!self->is_by_names) take_rest(self, schema);
}

static survey survey_of(const book *self, const sheet_cells *cells, const struct schema *schema) {
    return survey_sheet((sheet){.cells = cells}, schema, self->path, self->faults);
}

void book_guess(book *self) {
    FOR_EACH_SHEET (self) {
        sheet_cells cells = {0};
        bool is_read =
            !self->is_by_names && is_free(self, i) && workbook_read(&self->file, i, &cells);
        int best_fit = 0;
        for (size_t s = 0; is_read && s < self->schemas->count; s++) {
            int fit = survey_of(self, &cells, &self->schemas->items[s]).fit;
            if (fit > best_fit) self->sheets[i].owner = &self->schemas->items[s], best_fit = fit;
        }
        cells_free(&cells);
    }
}

/* Returns whether it is a part of the table. One that only shares a file with that may be notes. */
static bool read_sheet(book *self, size_t index, builder *into) {
    sheet_cells cells;
    bool is_read = workbook_read(&self->file, index, &cells);
    survey found = is_read ? survey_of(self, &cells, into->schema) : (survey){0};
    bool is_part = is_read && (found.fit > 0 || self->sheets[index].is_named);
    if (is_part) {
        builder_enter_sheet(into, self->file.sheets[index].name);
        if (!into->is_over) sheet_read_rows(into, found);
    } else if (is_read) {
        self->sheets[index].owner = NULL;
    }
    cells_free(&cells);
    return is_part;
}

tyd_table *book_read(book *self, const struct schema *schema) {
    builder into;
    if (!builder_begin(&into, self->schemas, schema, self->path, self->faults)) return NULL;
    bool has_part = false;
    FOR_EACH_SHEET (self) {
        if (!into.is_over && self->sheets[i].owner == schema)
            has_part |= read_sheet(self, i, &into);
    }
    tyd_table *table = builder_finish(&into);
    table->is_found_by_name = self->is_by_names;
    if (has_part && !self->file.has_failed) return table;
    if (!self->file.has_failed && !self->faults->lacked_memory) {
        problems_add(self->faults, (place){self->path, 0},
                     "no sheet has a row of headings with the column \"%s\" of the table \"%s\"",
                     schema->columns[0].name, schema->name);
    }
    table_release(table);
    return NULL;
}

/* One that can't be read may hold anything, but no table depends on it. */
static bool is_empty(book *self, size_t index) {
    sheet_cells cells;
    problems *faults = self->file.file.faults, unheard = {.sink = problems_ignore};
    self->file.file.faults = &unheard;
    bool has_no_cells = workbook_read(&self->file, index, &cells) && cells.count == 0;
    self->file.file.faults = faults;
    cells_free(&cells);
    return has_no_cells;
}

void book_warn_of_rest(book *self) {
    FOR_EACH_SHEET (self) {
        const workbook_sheet *page = &self->file.sheets[i];
        if (self->sheets[i].owner || is_notes(page) || is_empty(self, i)) continue;
        spelling guess = {.typed = page->name};
        for (size_t s = 0; s < self->schemas->count; s++) {
            if (!book_has(self, &self->schemas->items[s]))
                spelling_consider(&guess, self->schemas->items[s].name);
        }
        place_warn(self->faults, place_of_sheet(self, i), NULL,
                   "it is %snot read; name it after a table, or start its name with #%s%s%s",
                   page->is_hidden ? "hidden, and is " : "", SUGGESTION(guess, ""));
    }
}
