/* Weighs the columns' definitions, the sheets' marks and the command's flags. */
#include "gen/tables/shipment.h"

#include <stdio.h>

#include "common/defs.h"
#include "common/input/hint.h"
#include "gen/tables/code_names.h"

typedef struct {
    const char *name;
    tyd_table_def def;
    const tyd_table *table;
} candidate;

static bool find_candidate(tyd_ctx *ctx, size_t *index, candidate *found) {
    for (const tyd_export *each; (each = tyd_export_at(ctx, (*index)++));) {
        if (strcmp(each->def.kind, "table") != 0) continue;
        *found = (candidate){each->def.name, EXPORT_VALUE(tyd_table_def, &each->def),
                             tyd_table_get(ctx, each->def.name)};
        CHECK(found->table && found->def.columns.items); /* as the module game has made sure */
        return true;
    }
    return false;
}

/* What follows the table's name in a request: "", or ".COLUMN". NULL if it is for another. */
static const char *rest_of(const char *request, const char *table) {
    size_t size = strnlen(request, strlen(table));
    bool is_for_it = span_is((span){request, size}, table) && strchr(".", request[size]);
    return is_for_it ? request + size : NULL;
}

static bool is_asked(tyd_names asked, const candidate *from, const char *column) {
    for (size_t i = 0; i < asked.count; i++) {
        const char *rest = rest_of(asked.items[i], from->name);
        if (strcmp(asked.items[i], "*") == 0 && tyd_table_path(from->table)) return true;
        if (rest && (!rest[0] || words_match(rest + 1, column))) return true;
    }
    return false;
}

static bool is_kept_alone(const candidate *from, size_t column) {
    return from->def.columns.items[column].shipping == TYD_SHIP_NEVER ||
           (from->table->marks[column] & MARKED_TO_KEEP);
}

static bool is_kept(const candidate *from, size_t column) {
    return is_kept_alone(from, 0) || is_kept_alone(from, column);
}

static bool goes(tyd_names asked, const candidate *from, size_t column) {
    const tyd_column_def *def = &from->def.columns.items[column];
    return !is_kept(from, column) &&
           (def->shipping == TYD_SHIP || (from->table->marks[column] & MARKED_FOR_CLIENTS) ||
            is_asked(asked, from, def->name));
}

static void check_column_request(const candidate *from, const char *request, const char *rest,
                                 problems *faults) {
    const char *name = rest[0] ? rest + 1 : from->def.columns.items[0].name;
    hint advice = hint_for(name, faults);
    for (size_t i = 0; i < from->def.columns.count; i++) {
        hint_offer(&advice, from->def.columns.items[i].name);
        if (!words_match(name, from->def.columns.items[i].name)) continue;
        if (is_kept(from, i))
            problems_add(faults, COMMAND_LINE,
                         "--ship %s: its module, or a mark in its sheet, keeps it from clients",
                         request);
        if (!tyd_table_path(from->table))
            problems_add(faults, COMMAND_LINE, "--ship %s: the table has no file", request);
        return;
    }
    problems_add(faults, COMMAND_LINE, "--ship %.200s: the table has no such column; %s", request,
                 hint_text(&advice));
}

static void check_request(tyd_ctx *ctx, const char *request, problems *faults) {
    char table[TYD_NAME_MAX + 1];
    snprintf(table, sizeof table, "%.*s", (int)strcspn(request, "."), request);
    hint advice = hint_for(table, faults);
    candidate each;
    for (size_t index = 0; find_candidate(ctx, &index, &each);) {
        const char *rest = rest_of(request, each.name);
        hint_offer(&advice, each.name);
        if (!rest) continue;
        check_column_request(&each, request, rest, faults);
        return;
    }
    problems_add(faults, COMMAND_LINE, "--ship %.200s: no loaded module has that table; %s",
                 request, hint_text(&advice));
}

static void print_names(const char *title, const candidate *from, const bool *is_shipped,
                        bool wanted) {
    for (size_t i = 0; i < from->def.columns.count; i++) {
        if (is_shipped[i] != wanted) continue;
        printf("%s%s", title, from->def.columns.items[i].name);
        title = ", ";
    }
}

static void report(const candidate *from, const bool *is_shipped, problems *faults) {
    size_t rows = 0, count = tyd_table_count(from->table);
    for (size_t i = 0; i < count; i++) rows += row_is_shipped(from->table, i);
    if (is_shipped[0]) {
        printf("%s: %zu of %zu row%s", from->name, rows, count, count == 1 ? "" : "s");
        print_names(", with ", from, is_shipped, true);
        print_names("; kept from clients: ", from, is_shipped, false);
        putchar('\n');
    } else if (tyd_table_path(from->table)) {
        printf("%s: kept from clients\n", from->name);
    }
    if (from->table->unknown_for_clients) {
        problems_warn(faults, (place){tyd_table_path(from->table), 0},
                      "marked for clients, but left out until the table \"%s\" declares them: %s",
                      from->name, from->table->unknown_for_clients);
    }
}

static void consider(shipment *self, tyd_names asked, const candidate *from, problems *faults) {
    size_t count = from->def.columns.count;
    bool *is_shipped = schema_take(&self->memory, count, sizeof *is_shipped);
    for (size_t i = 0; i < count; i++) {
        is_shipped[i] = goes(asked, from, i);
        is_shipped[0] |= is_shipped[i];
    }
    report(from, is_shipped, faults);
    if (!is_shipped[0]) return;
    shipped_table *added = &self->tables[self->count++];
    *added =
        (shipped_table){from->name, code_name_of(&self->memory, span_of(from->name)), from->table,
                        .columns = schema_take(&self->memory, count, sizeof *added->columns)};
    for (size_t i = 0; i < count; i++) {
        const tyd_column_def *def = &from->def.columns.items[i];
        if (is_shipped[i])
            added->columns[added->column_count++] =
                (shipped_column){def, code_name_of(&self->memory, span_of(def->name))};
    }
}

shipment shipment_choose(tyd_ctx *ctx, tyd_names asked, problems *faults) {
    shipment self = {0};
    size_t earlier_faults = faults->count, count = 0;
    for (size_t i = 0; i < asked.count; i++) {
        if (strcmp(asked.items[i], "*") != 0) check_request(ctx, asked.items[i], faults);
    }
    if (faults->count > earlier_faults) return self;
    while (tyd_export_at(ctx, count)) count++;
    self.tables = schema_take(&self.memory, count, sizeof *self.tables);
    candidate each;
    for (size_t index = 0; find_candidate(ctx, &index, &each);)
        consider(&self, asked, &each, faults);
    if (self.count == 0) {
        problems_add(
            faults, COMMAND_LINE,
            "no column is for clients, so no table is written; give --ship TABLE or --ship "
            "TABLE.COLUMN, mark a column with c above its name, or declare it with TYD_SHIP");
    }
    return self;
}

void shipment_free(shipment *self) {
    schema_free(&self->memory);
}

bool row_is_shipped(const tyd_table *table, size_t index) {
    return !(table->origins[index].marks & MARKED_TO_KEEP);
}

bool column_may_lack_value(const shipped_table *table, const shipped_column *column) {
    const tyd_column_def *def = column->def;
    if (def->kind == TYD_COLUMN_MILLISECONDS)
        return def->fallback && strcmp(def->fallback, "never") == 0;
    return def->kind == TYD_COLUMN_NAME && column != table->columns && !def->is_required &&
           !(def->fallback && span_of(def->fallback).size > 0);
}

const char *column_comment(schema *memory, const shipped_table *table,
                           const shipped_column *column) {
    const tyd_column_def *def = column->def;
    bool is_time = def->kind == TYD_COLUMN_MILLISECONDS;
    const char *more = is_time ? ", in milliseconds" : "";
    if (def->table)
        more = schema_format(memory, ", which refers to %s",
                             code_string_of(memory, span_of(def->table)));
    return schema_format(memory, "The column %s%s.%s", code_string_of(memory, span_of(def->name)),
                         more,
                         !column_may_lack_value(table, column) ? ""
                         : is_time                             ? " It is null for never."
                                                               : " It is null if blank.");
}
