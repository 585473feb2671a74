/* Writes an interface for each table's rows, and the code that reads them. */
#include "gen/tables/typescript.h"

#include <inttypes.h>

#include "gen/tables/code_names.h"
#include "gen/tables/packing.h"
#include "table/field.h"

#define SAFE_MAX ((INT64_C(1) << 53) - 1)

static const char table_class[] =
    "\n/** A table's rows, in the order of its file. */\n"
    "export class Table<Key, Row> implements Iterable<Row> {\n"
    "  readonly rows: readonly Row[];\n"
    "  private readonly byKey: Map<unknown, Row>;\n\n"
    "  constructor(rows: readonly Row[], keyOf: (row: Row) => Key) {\n"
    "    this.rows = rows;\n"
    "    this.byKey = new Map(rows.map((row) => [lower(keyOf(row)), row]));\n  }\n\n"
    "  /** The row with this key. ASCII case never matters in a name. */\n"
    "  find(key: Key): Row | undefined {\n    return this.byKey.get(lower(key));\n  }\n\n"
    "  [Symbol.iterator](): Iterator<Row> {\n    return this.rows[Symbol.iterator]();\n  }\n}\n\n"
    "function lower(key: unknown): unknown {\n"
    "  return typeof key === \"string\" ? key.replace(/[A-Z]/g, (each) => each.toLowerCase()) : "
    "key;\n}\n";

static const char packed_class[] =
    "\nconst DAMAGED = \"The file of tables is damaged, or cut short.\";\n\n"
    "class Packed {\n"
    "  private readonly view: DataView;\n"
    "  private readonly texts = new TextDecoder();\n"
    "  private at = 0;\n\n"
    "  constructor(bytes: Uint8Array) {\n"
    "    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);\n  }\n\n"
    "  private take(size: number): number {\n"
    "    if (!(size <= this.view.byteLength - this.at)) throw new Error(DAMAGED);\n"
    "    return (this.at += size) - size;\n  }\n\n"
    "  finish(): void {\n"
    "    if (this.at < this.view.byteLength) throw new Error(DAMAGED);\n  }\n\n"
    "  boolean(): boolean {\n    return this.view.getUint8(this.take(1)) !== 0;\n  }\n\n"
    "  int32(): number {\n    return this.view.getInt32(this.take(4), true);\n  }\n\n"
    "  bigint(): bigint {\n    return this.view.getBigInt64(this.take(8), true);\n  }\n\n"
    "  int64(): number {\n    return Number(this.bigint());\n  }\n\n"
    "  int64OrNull(): number | null {\n"
    "    const time = this.int64();\n    return time === -(2 ** 63) ? null : time;\n  }\n\n"
    "  double(): number {\n    return this.view.getFloat64(this.take(8), true);\n  }\n\n"
    "  text(): string {\n"
    "    let size = 0;\n"
    "    for (let unit = 1, byte = 128; byte >= 128; unit *= 128) {\n"
    "      byte = this.view.getUint8(this.take(1));\n"
    "      size += (byte % 128) * unit;\n    }\n"
    "    const start = this.view.byteOffset + this.take(size);\n"
    "    return this.texts.decode(new Uint8Array(this.view.buffer, start, size));\n  }\n\n"
    "  textOrNull(): string | null {\n    return this.text() || null;\n  }\n\n"
    "  choice<Choice>(choices: readonly Choice[]): Choice {\n"
    "    const chosen = choices[this.int32()];\n"
    "    if (chosen === undefined) throw new Error(DAMAGED);\n    return chosen;\n  }\n\n"
    "  list<Item>(item: () => Item): readonly Item[] {\n"
    "    const items: Item[] = [];\n"
    "    for (let left = this.int32() >>> 0; left > 0; left--) items.push(item());\n"
    "    return items;\n  }\n}\n";

typedef struct {
    const char *name, *reader;
} script_type;

static bool has_integers(const tyd_column_def *def) {
    return def->kind == TYD_COLUMN_INTEGER || def->kind == TYD_COLUMN_INTEGERS;
}

static bool is_big(const tyd_column_def *def) {
    return has_integers(def) && packed_type_of(def) == PACKED_INT64 && def->max != TYD_ZERO &&
           def->max > SAFE_MAX;
}

static script_type item_type(const tyd_column_def *def) {
    static const script_type types[] = {
        [PACKED_TEXT] = {"string", "text"},        [PACKED_INT32] = {"number", "int32"},
        [PACKED_INT64] = {"number", "int64"},      [PACKED_DOUBLE] = {"number", "double"},
        [PACKED_BOOLEAN] = {"boolean", "boolean"}, [PACKED_CHOICE] = {"string", "choice"},
    };
    return is_big(def) ? (script_type){"bigint", "bigint"} : types[packed_type_of(def)];
}

/* Returns whether it was within bounds. */
static bool check_field(const shipped_table *from, const tyd_column_def *def, size_t row,
                        problems *faults) {
    table_field field = table_field_of(def, tyd_table_row(from->rows, row));
    tyd_integers all = packed_is_list(def) ? field.integers : (tyd_integers){&field.integer, 1};
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i] >= -SAFE_MAX && all.items[i] <= SAFE_MAX) continue;
        problems_add(faults, (place){tyd_table_path(from->rows), 0},
                     "the row \"%s\" has %" PRId64 " in %s, which JavaScript would round; give the "
                     "column a max of 2^53 or more, and it will be a bigint",
                     tyd_table_key(from->rows, row), all.items[i], def->name);
        return false;
    }
    return true;
}

void tables_check_typescript(const shipment *all, problems *faults) {
    FOR_EACH_TABLE (all) {
        FOR_EACH_COLUMN (table) {
            if (!has_integers(column->def) || is_big(column->def)) continue;
            for (size_t i = 0; i < tyd_table_count(table->rows); i++) {
                if (row_is_shipped(table->rows, i) && !check_field(table, column->def, i, faults))
                    break;
            }
        }
    }
}

static void emit_choices(FILE *out, schema *memory, const tyd_column_def *def,
                         const char *between) {
    const char *before = "";
    for (span rest = span_of(def->choices), item; list_next(&rest, &item); before = between)
        fprintf(out, "%s%s", before, code_string_of(memory, item));
}

static void emit_row_type(FILE *out, schema *memory, const shipped_table *table) {
    FOR_EACH_COLUMN (table) {
        if (column->def->kind != TYD_COLUMN_CHOICE) continue;
        fprintf(out, "\nexport type %s%s = ", table->code_name, column->code_name);
        emit_choices(out, memory, column->def, " | ");
        fputs(";\n", out);
    }
    fprintf(out, "\n/** A row of %s. */\nexport interface %sRow {\n",
            code_string_of(memory, span_of(table->name)), table->code_name);
    FOR_EACH_COLUMN (table) {
        const char *type = item_type(column->def).name;
        fprintf(out, "  /** %s */\n  readonly %s: ", column_comment(memory, table, column),
                code_name_lowered(memory, column->code_name));
        if (column->def->kind == TYD_COLUMN_CHOICE) {
            fprintf(out, "%s%s;\n", table->code_name, column->code_name);
        } else if (packed_is_list(column->def)) {
            fprintf(out, "readonly %s[];\n", type);
        } else {
            fprintf(out, "%s%s;\n", type, column_may_lack_value(table, column) ? " | null" : "");
        }
    }
    fputs("}\n", out);
}

static void emit_reading(FILE *out, schema *memory, const shipped_table *table) {
    fprintf(out, "    %s: new Table(\n      packed.list<%sRow>(() => ({\n",
            code_name_lowered(memory, table->code_name), table->code_name);
    FOR_EACH_COLUMN (table) {
        const char *reader = item_type(column->def).reader;
        fprintf(out, "        %s: packed.", code_name_lowered(memory, column->code_name));
        if (column->def->kind == TYD_COLUMN_CHOICE) {
            fprintf(out, "choice<%s%s>([", table->code_name, column->code_name);
            emit_choices(out, memory, column->def, ", ");
            fputs("]),\n", out);
        } else if (packed_is_list(column->def)) {
            fprintf(out, "list(() => packed.%s()),\n", reader);
        } else {
            fprintf(out, "%s%s(),\n", reader, column_may_lack_value(table, column) ? "OrNull" : "");
        }
    }
    fprintf(out, "      })),\n      (row) => row.%s,\n    ),\n",
            code_name_lowered(memory, table->columns->code_name));
}

void tables_emit_typescript(FILE *out, shipment *all) {
    schema *memory = &all->memory;
    fputs("// " TABLES_DO_NOT_EDIT "\n/* eslint-disable */\n", out);
    FOR_EACH_TABLE (all) emit_row_type(out, memory, table);
    fputs("\n/** The tables that the game gives its clients. */\nexport interface Tables {\n", out);
    FOR_EACH_TABLE (all) {
        fprintf(out, "  readonly %s: Table<%s, %sRow>;\n",
                code_name_lowered(memory, table->code_name), item_type(table->columns->def).name,
                table->code_name);
    }
    fprintf(out,
            "}\n\n/** Reads the whole of " PACK_FILE ". It throws if that has other columns than "
            "this code. */\n"
            "export function readTables(bytes: Uint8Array | ArrayBuffer): Tables {\n"
            "  const packed = new Packed(ArrayBuffer.isView(bytes) ? bytes : new "
            "Uint8Array(bytes));\n"
            "  if (packed.int32() !== 0x%08x) throw new Error(\"This is no file of tables.\");\n"
            "  if (packed.int32() >>> 0 !== 0x%08x) {\n"
            "    throw new Error(\"These tables have other columns than this code; take both from "
            "one run of tickyard gen.\");\n  }\n"
            "  const tables: Tables = {\n",
            PACK_MARK, pack_fingerprint(all));
    FOR_EACH_TABLE (all) emit_reading(out, memory, table);
    fprintf(out, "  };\n  packed.finish();\n  return tables;\n}\n%s%s", table_class, packed_class);
}
