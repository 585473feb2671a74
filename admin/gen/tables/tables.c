/* Checks that the names can be code, and writes each language's two files. */
#include "gen/tables/tables.h"

#include <string.h>

#include "gen/output.h"
#include "gen/tables/code_names.h"
#include "gen/tables/csharp.h"
#include "gen/tables/packing.h"
#include "gen/tables/typescript.h"

/* What every C# object has, and what the generated code names itself. */
#define OBJECT_MEMBERS \
    "Equals|GetHashCode|GetType|ToString|MemberwiseClone|Finalize|ReferenceEquals"
#define TABLES_MEMBERS OBJECT_MEMBERS "|Read|Tables"
#define TYPES "Tables|Table|Packed"

/* Names that must differ from each other. */
typedef struct {
    shipment *all;
    problems *faults;
    const char *reserved;
    struct claim {
        const char *code_name, *owner;
        const struct claim *next;
    } const *claims;
} scope;

static void claim(scope *self, const char *code_name, const char *owner) {
    const char *rival =
        list_position(self->reserved, span_of(code_name)) >= 0 ? "the generated code itself" : NULL;
    for (const struct claim *each = self->claims; each; each = each->next) {
        if (strcmp(each->code_name, code_name) == 0) rival = each->owner;
    }
    if (rival) {
        problems_add(self->faults, COMMAND_LINE,
                     "%s would be %s in the clients' code, which %s has; rename it", owner,
                     code_name, rival);
    }
    struct claim *added = schema_take(&self->all->memory, 1, sizeof *added);
    *added = (struct claim){code_name, owner, self->claims};
    self->claims = added;
}

static void claim_columns(scope *types, const shipped_table *table, const char *owner) {
    schema *memory = &types->all->memory;
    const char *row = schema_format(memory, "%sRow", table->code_name);
    scope members = {types->all, types->faults, .reserved = OBJECT_MEMBERS};
    claim(types, row, owner);
    claim(&members, row, owner);
    FOR_EACH_COLUMN (table) {
        owner = schema_format(memory, "the column %s.%s", table->name, column->def->name);
        claim(&members, column->code_name, owner);
        if (column->def->kind != TYD_COLUMN_CHOICE) continue;
        claim(types, schema_format(memory, "%s%s", table->code_name, column->code_name), owner);
        scope choices = {types->all, .faults = types->faults};
        for (span rest = span_of(column->def->choices), item; list_next(&rest, &item);)
            claim(&choices, code_name_of(memory, item),
                  schema_format(memory, "the choice \"%.*s\" of %s", QUOTED(item), owner));
    }
}

static void check_names(shipment *all, problems *faults) {
    scope types = {all, faults, .reserved = TYPES},
          tables = {all, faults, .reserved = TABLES_MEMBERS};
    FOR_EACH_TABLE (all) {
        const char *owner = schema_format(&all->memory, "the table %s", table->name);
        claim(&tables, table->code_name, owner);
        claim_columns(&types, table, owner);
    }
}

static void write_file(shipment *all, const char *folder, const char *name,
                       void (*emit)(FILE *, shipment *), problems *faults) {
    if (!folder) return;
    char *path = schema_format(&all->memory, "%s/%s", folder, name);
    FILE *out = output_open(path);
    if (out) emit(out, all);
    output_close(out, path, faults);
}

void tables_gen_run(tyd_ctx *ctx, tables_gen_def def, problems *faults) {
    size_t earlier_faults = faults->count;
    shipment all = shipment_choose(ctx, def.asked, faults);
    if (all.count > 0) check_names(&all, faults);
    if (all.count > 0 && def.typescript) tables_check_typescript(&all, faults);
    if (faults->count == earlier_faults) {
        write_file(&all, def.csharp, "Tables.Data.cs", tables_emit_csharp, faults);
        write_file(&all, def.csharp, PACK_FILE, pack_rows, faults);
        write_file(&all, def.typescript, "tables.ts", tables_emit_typescript, faults);
        write_file(&all, def.typescript, PACK_FILE, pack_rows, faults);
    }
    shipment_free(&all);
}
