/* Tells notes from misnamed columns. */
#include "table/strays.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"

#define NOTES "note|notes|comment|comments|desc|description|remark|remarks|memo|备注"
#define MEND "rename it, or write \"#%.*s\" to mark it as a note"

enum { LIST_SIZE = 1000, NAMES_SIZE = 300 };

static void append(char *list, size_t room, span item) {
    size_t used = strlen(list);
    if (strlen(", \"\", ...") + used + item.size < room) {
        snprintf(list + used, room - used, "%s\"%.*s\"", used ? ", " : "", (int)item.size, item.at);
    } else if (list[used - 1] == '"') {
        snprintf(list + used, room - used, ", ...");
    }
}

void stray_list(builder *into, span heading) {
    tyd_table *table = into->table;
    if (heading.size == 0 || strncmp(heading.at, "##", 2) == 0) return;
    if (!table->passed_over)
        table->passed_over = builder_need(into, bump_take(&table->memory, LIST_SIZE));
    char shown[NAMES_SIZE];
    snprintf(shown, sizeof shown, "%.*s", QUOTED(heading));
    for (char *at = shown; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f) *at = ' ';
    }
    if (table->passed_over) append(table->passed_over, LIST_SIZE, span_of(shown));
}

static bool is_missing_number(const builder *into, stray found, size_t column) {
    tyd_column_kind kind = into->schema->columns[column].kind;
    return !found.is_present[column] &&
           (kind == TYD_COLUMN_INTEGER || kind == TYD_COLUMN_FIXED ||
            kind == TYD_COLUMN_MILLISECONDS || kind == TYD_COLUMN_DOUBLE);
}

static void suggest(builder *into, stray found, const char *name) {
    if (found.heading.size > strlen(name) + 1) return; /* a companion, as name_cn is */
    problems_warn(into->faults, place_at(into, found.line),
                  "%s\"%.*s\" is ignored; did you mean \"%s\"?", found.label, QUOTED(found.heading),
                  name);
}

static void doubt(builder *into, stray found) {
    int near = schema_near_column(into->schema, found.heading, found.is_present, true);
    if (near != NO_COLUMN) suggest(into, found, into->schema->columns[near].name);
}

stray_verdict stray_judge(builder *into, stray found, bool was_met) {
    span heading = found.heading;
    if (heading.size == 0 || heading.at[0] == '#' || heading.at[0] == '_' ||
        list_position(NOTES, heading) >= 0)
        return STRAY_PASSES;
    int near = schema_near_column(into->schema, heading, found.is_present, false);
    if (near != NO_COLUMN && into->schema->columns[near].is_new) {
        if (!was_met) suggest(into, found, into->schema->columns[near].name);
    } else if (near != NO_COLUMN) {
        problems_add(into->faults, place_at(into, found.line),
                     "%s\"%.*s\" is nearly the missing column \"%s\"; " MEND, found.label,
                     QUOTED(heading), into->schema->columns[near].name, QUOTED(heading));
        return STRAY_REFUSED;
    }
    if (!was_met) doubt(into, found);
    for (size_t i = 0; i < into->schema->column_count; i++) {
        if (is_missing_number(into, found, i)) return STRAY_PASSES_WITHOUT_NUMBERS;
    }
    return STRAY_PASSES;
}

void stray_refuse_numbers(builder *into, stray found) {
    char names[NAMES_SIZE] = "";
    for (size_t i = 0; i < into->schema->column_count; i++) {
        span name = span_of(into->schema->columns[i].name);
        if (is_missing_number(into, found, i))
            append(names, sizeof names, (span){name.at, MIN(name.size, TYD_NAME_MAX)});
    }
    problems_add(into->faults, place_at(into, found.line),
                 "%s\"%.*s\" holds numbers, and may be a column that is missing (%s); " MEND,
                 found.label, QUOTED(found.heading), names, QUOTED(found.heading));
}
