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

typedef struct {
    char text[NAMES_SIZE];
} column_list;

static bool has_booleans(const tyd_column_def *column) {
    return column->kind == TYD_COLUMN_BOOLEAN;
}

static bool lacks_any(const builder *into, stray found, bool (*suits)(const tyd_column_def *)) {
    for (size_t i = 0; i < into->schema->column_count; i++) {
        if (!found.is_present[i] && suits(&into->schema->columns[i])) return true;
    }
    return false;
}

static column_list list_missing(const builder *into, stray found,
                                bool (*suits)(const tyd_column_def *)) {
    column_list names = {""};
    for (size_t i = 0; i < into->schema->column_count; i++) {
        span name = span_of(into->schema->columns[i].name);
        if (!found.is_present[i] && suits(&into->schema->columns[i]))
            append(names.text, sizeof names.text, (span){name.at, MIN(name.size, TYD_NAME_MAX)});
    }
    return names;
}

/* These two return whether they warned. */
static bool suggest(builder *into, stray found, int column) {
    if (column == NO_COLUMN) return false;
    const char *name = into->schema->columns[column].name;
    if (found.heading.size > strlen(name) + 1) return false; /* a companion, as name_cn is */
    place_warn(into->faults, found.where, NULL, "\"%.*s\" is ignored; did you mean \"%s\"?",
               QUOTED(found.heading), name);
    return true;
}

static bool doubt_overlap(builder *into, stray found) {
    int column = schema_overlapping_column(into->schema, found.heading, found.is_present);
    if (column == NO_COLUMN) return false;
    place_warn(into->faults, found.where, NULL,
               "\"%.*s\" is ignored, and may be the missing column \"%s\"; " MEND,
               QUOTED(found.heading), into->schema->columns[column].name, QUOTED(found.heading));
    return true;
}

stray_verdict stray_judge(builder *into, stray found, bool was_met) {
    span heading = found.heading;
    if (heading.size == 0 || heading.at[0] == '#' || heading.at[0] == '_' ||
        list_position(NOTES, heading) >= 0)
        return (stray_verdict){0};
    int near = schema_near_column(into->schema, heading, found.is_present, false);
    if (near != NO_COLUMN && !into->schema->columns[near].is_new) {
        place_complain(into->faults, found.where, NULL,
                       "\"%.*s\" is nearly the missing column \"%s\"; " MEND, QUOTED(heading),
                       into->schema->columns[near].name, QUOTED(heading));
        return (stray_verdict){.is_refused = true};
    }
    bool is_warned_of =
        was_met || suggest(into, found, near) ||
        suggest(into, found, schema_near_column(into->schema, heading, found.is_present, true)) ||
        doubt_overlap(into, found);
    return (stray_verdict){.minds_numbers = lacks_any(into, found, column_has_numbers),
                           .minds_booleans = !is_warned_of && lacks_any(into, found, has_booleans)};
}

void stray_refuse_numbers(builder *into, stray found) {
    place_complain(into->faults, found.where, NULL,
                   "\"%.*s\" holds numbers, and may be a column that is missing (%s); " MEND,
                   QUOTED(found.heading), list_missing(into, found, column_has_numbers).text,
                   QUOTED(found.heading));
}

void stray_doubt_booleans(builder *into, stray found) {
    place_warn(into->faults, found.where, NULL,
               "\"%.*s\" is ignored, but holds true or false, and may be a column that is missing "
               "(%s); " MEND,
               QUOTED(found.heading), list_missing(into, found, has_booleans).text,
               QUOTED(found.heading));
}
