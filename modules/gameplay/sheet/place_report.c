/* Words a cell's place as its user sees it. */
#include "sheet/place_report.h"

#include <stdio.h>

enum { PART_SIZE = 200, MESSAGE_SIZE = 700 };

column_letters letters_of(size_t position) {
    column_letters out = {0};
    size_t size = position < 26 ? 1 : position < 26 + 26 * 26 ? 2 : 3;
    for (position++; size > 0; position = (position - 1) / 26)
        out.text[--size] = (char)('A' + (position - 1) % 26);
    return out;
}

static void describe(cell_place where, char text[PART_SIZE]) {
    column_letters letters = letters_of(where.column ? (size_t)where.column - 1 : 0);
    if (where.sheet && where.column) {
        snprintf(text, PART_SIZE, "sheet \"%.128s\", cell %s%d", where.sheet, letters.text,
                 where.row);
    } else if (where.sheet && where.row) {
        snprintf(text, PART_SIZE, "sheet \"%.128s\", row %d", where.sheet, where.row);
    } else if (where.sheet) {
        snprintf(text, PART_SIZE, "sheet \"%.128s\"", where.sheet);
    } else if (where.column) {
        snprintf(text, PART_SIZE, "column %s", letters.text);
    }
}

void place_report(problems *faults, bool is_warning, cell_place where, const char *name,
                  const char *format, va_list values) {
    char part[PART_SIZE] = "", message[MESSAGE_SIZE];
    describe(where, part);
    vsnprintf(message, sizeof message, format, values);
    bool has_both = name && part[0];
    (is_warning ? problems_warn
                : problems_add)(faults, (place){where.file, where.sheet ? 0 : where.row},
                                "%s%s%.80s%s%s%s", part, has_both ? " (" : "", name ? name : "",
                                has_both ? ")" : "", name || part[0] ? ": " : "", message);
}

void place_complain(problems *faults, cell_place where, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    place_report(faults, false, where, name, format, values);
    va_end(values);
}

void place_warn(problems *faults, cell_place where, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    place_report(faults, true, where, name, format, values);
    va_end(values);
}
