/* Gathers libcsv's cells into rows. */
#include "sheet/delimited.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "common/bump_allocator.h"
#include "common/check.h"

/* libcsv grows its buffer by a fixed step, which is 128 by default. */
enum { BUFFER_STEP = 64 << 10, CHUNK = 4096 };
enum { ROW_BYTES_MAX = 4 << 20 };

typedef struct {
    record_fn *take;
    void *context;
    span *cells;
    bump_allocator texts;
    size_t row_bytes; /* in whole chunks, which may leave out one at each end */
    bool has_text;
    bool is_over;
    records_outcome outcome; /* its row and column are the next cell's */
} splitter;

static void stop(splitter *self, const char *fault) {
    self->outcome.fault = fault;
    self->outcome.lacked_memory = !fault;
    self->is_over = true;
}

static void on_cell(void *text, size_t size, void *context) {
    splitter *self = context;
    if (self->is_over) return;
    span cell = size > 0 ? span_trim((span){text, size}) : (span){"", 0};
    cell.at = cell.size > 0 ? bump_copy(&self->texts, cell.at, cell.size) : "";
    if (self->outcome.column == CELLS_MAX) {
        stop(self, "a row may have 16,384 cells at most");
    } else if (!cell.at) {
        stop(self, NULL);
    } else {
        self->cells[self->outcome.column++] = cell;
        self->has_text |= cell.size > 0;
    }
}

static void on_row_end(int character, void *context) {
    splitter *self = context;
    if (self->is_over) return;
    record row = {self->outcome.row++, self->outcome.column, self->cells, NULL};
    self->is_over = self->has_text && !self->take(self->context, &row);
    self->outcome.column = 0;
    self->row_bytes = 0;
    self->has_text = false;
    bump_empty(&self->texts);
}

/* By default a tab is a space too, even where it is the delimiter. */
static int is_space(unsigned char character) {
    return character == ' ';
}

static void parse(splitter *self, struct csv_parser *parser, const char *text) {
    for (size_t left = strlen(text), size; left > 0 && !self->is_over; left -= size, text += size) {
        size = MIN(left, CHUNK);
        if (self->row_bytes > ROW_BYTES_MAX) {
            stop(self,
                 "a row may have 4 MiB at most; look for a double quote that is never closed");
            return;
        }
        self->row_bytes += size;
        if (csv_parse(parser, text, size, on_cell, on_row_end, self) == size || self->is_over)
            continue;
        stop(self, csv_error(parser) != CSV_EPARSE
                       ? NULL
                       : "a double quote is out of place, or is never closed; put the whole cell "
                         "in quotes, and write each quote inside it twice");
    }
    if (!self->is_over && csv_fini(parser, on_cell, on_row_end, self) != 0)
        stop(self, "a double quote is never closed");
}

records_outcome delimited_walk(const char *text, char delimiter, record_fn *take, void *context) {
    splitter self = {take, context, malloc(CELLS_MAX * sizeof(span)), .outcome.row = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, BUFFER_STEP);
    if (self.cells) {
        parse(&self, &parser, text);
    } else {
        stop(&self, NULL);
    }
    csv_free(&parser);
    bump_free(&self.texts);
    free(self.cells);
    return self.outcome;
}
