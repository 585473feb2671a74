/* Tries each delimiter and each early row. */
#include "table/survey.h"

#include "sheet/delimited.h"

enum { ROWS_SURVEYED = 100 };

typedef struct {
    const struct schema *schema;
    survey trial, best;
} search;

records_outcome survey_walk(const survey *self, record_fn *take, void *context) {
    return self->source.cells ? cells_walk(self->source.cells, take, context)
                              : delimited_walk(self->source.text, self->delimiter, take, context);
}

/* Every row of data is tried too, so the key is looked for first. */
int survey_fit(const struct schema *schema, const record *row) {
    size_t key = 0;
    while (key < row->count && !schema_heads_key(schema, row->cells[key])) key++;
    if (key == row->count) return 0;
    bool is_present[COLUMNS_MAX] = {0};
    int fit = 0;
    for (size_t i = 0; i < row->count; i++) {
        int column = row->cells[i].size ? schema_sheet_column(schema, row->cells[i]) : NO_COLUMN;
        if (column == NO_COLUMN) continue;
        fit += !is_present[column];
        is_present[column] = true;
    }
    return fit;
}

static bool try_row(void *context, const record *row) {
    search *self = context;
    self->trial.fit = survey_fit(self->schema, row);
    self->trial.names_row = row->row;
    if (self->trial.fit > self->best.fit) self->best = self->trial;
    return ++self->trial.rows_above < ROWS_SURVEYED;
}

survey survey_sheet(sheet source, const struct schema *schema, const char *path, problems *faults) {
    search self = {schema, .best = {source, .delimiter = ','}};
    for (const char *each = source.cells ? "," : ",;\t|"; *each; each++) {
        self.trial = (survey){source, .delimiter = *each};
        records_outcome outcome = survey_walk(&self.trial, try_row, &self);
        if (outcome.lacked_memory) problems_lack_memory(faults, (place){path, 0});
        if (outcome.fault && outcome.column == CELLS_MAX && self.best.fit == 0)
            self.best = (survey){source, *each, .is_too_wide = true};
    }
    return self.best;
}
