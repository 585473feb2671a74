/* Tells notes from misnamed columns. */
#include "table/strays.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"

#define NOTES "note|notes|comment|comments|desc|description|remark|remarks|memo|备注"
#define MEND "rename it, or write \"#%.*s\" to mark it as a note"

enum { NAMES_SIZE = 300 };

static void append(char *list, size_t room, span item) {
    size_t used = strlen(list);
    if (strlen(", \"\", ...") + used + item.size < room) {
        snprintf(list + used, room - used, "%s\"%.*s\"", used ? ", " : "", (int)item.size, item.at);
    } else if (list[used - 1] == '"') {
        snprintf(list + used, room - used, ", ...");
    }
}

void stray_list(builder *into, span heading) {
    if (heading.size == 0 || strncmp(heading.at, "##", 2) == 0 || span_is(heading, "#")) return;
    builder_list(into, &into->table->passed_over, "\"%.*s\"", QUOTED(heading));
}

static bool is_missing_number(const builder *into, stray found, size_t column) {
    return !found.is_present[column] && column_has_numbers(&into->schema->columns[column]);
}

static void suggest(builder *into, stray found, const char *name) {
    if (found.heading.size > strlen(name) + 1) return; /* a companion, as name_cn is */
    place_warn(into->faults, found.where, NULL, "\"%.*s\" is ignored; did you mean \"%s\"?",
               QUOTED(found.heading), name);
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
        place_complain(into->faults, found.where, NULL,
                       "\"%.*s\" is nearly the missing column \"%s\"; " MEND, QUOTED(heading),
                       into->schema->columns[near].name, QUOTED(heading));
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
    place_complain(into->faults, found.where, NULL,
                   "\"%.*s\" holds numbers, and may be a column that is missing (%s); " MEND,
                   QUOTED(found.heading), names, QUOTED(found.heading));
}
