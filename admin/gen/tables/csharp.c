/* Writes a class for each table's rows, an enum for each choice, and the code that reads them. */
#include "gen/tables/csharp.h"

#include "gen/tables/code_names.h"
#include "gen/tables/packing.h"

#define READER "global::System.IO.BinaryReader"
#define GENERIC "global::System.Collections.Generic."
#define BAD_DATA "global::System.IO.InvalidDataException"

static const char table_class[] =
    "\n/// <summary>A table's rows, in the order of its file.</summary>\n"
    "public sealed class Table<TKey, TRow> : " GENERIC "IReadOnlyCollection<TRow>\n"
    "    where TKey : notnull where TRow : class\n{\n"
    "    private readonly " GENERIC "Dictionary<TKey, TRow> byKey;\n\n"
    "    internal Table(TRow[] rows, global::System.Func<TRow, TKey> keyOf, " GENERIC
    "IEqualityComparer<TKey> keys)\n    {\n"
    "        Rows = rows;\n"
    "        byKey = new " GENERIC "Dictionary<TKey, TRow>(rows.Length, keys);\n"
    "        foreach (var row in rows) byKey[keyOf(row)] = row;\n    }\n\n"
    "    /// <summary>The rows, by their places.</summary>\n"
    "    public " GENERIC "IReadOnlyList<TRow> Rows { get; }\n\n"
    "    /// <summary>How many rows it has.</summary>\n"
    "    public int Count => Rows.Count;\n\n"
    "    /// <summary>The row with this key, or null. ASCII case never matters in a "
    "name.</summary>\n"
    "    public TRow? Find(TKey key) => byKey.TryGetValue(key, out var row) ? row : null;\n\n"
    "    /// <summary>The same, but it throws if there is none.</summary>\n"
    "    public TRow this[TKey key] => byKey[key];\n\n"
    "    /// <inheritdoc/>\n"
    "    public " GENERIC "IEnumerator<TRow> GetEnumerator() => Rows.GetEnumerator();\n\n"
    "    global::System.Collections.IEnumerator global::System.Collections.IEnumerable."
    "GetEnumerator() => GetEnumerator();\n}\n";

/* Each kind of key has a comparer of its own, as the default one is found by reflection. */
static const char packed_class[] =
    "\ninternal sealed class Packed : " GENERIC "IEqualityComparer<string>, " GENERIC
    "IEqualityComparer<int>, " GENERIC "IEqualityComparer<long>\n{\n"
    "    internal static readonly Packed Keys = new Packed();\n\n"
    "    internal static T[] List<T>(" READER " reader, global::System.Func<" READER
    ", T> item)\n    {\n"
    "        var count = reader.ReadUInt32();\n"
    "        if (count > reader.BaseStream.Length - reader.BaseStream.Position) throw new "
    "global::System.IO.EndOfStreamException();\n"
    "        var items = count == 0 ? global::System.Array.Empty<T>() : new T[count];\n"
    "        for (var i = 0; i < items.Length; i++) items[i] = item(reader);\n"
    "        return items;\n    }\n\n"
    "    internal static string? OrNull(string name) => name.Length > 0 ? name : null;\n"
    "    internal static long? OrNull(long time) => time != long.MinValue ? time : (long?)null;\n\n"
    "    private static int Lower(char letter) => letter >= 'A' && letter <= 'Z' ? letter + 32 : "
    "letter;\n\n"
    "    public bool Equals(string? a, string? b)\n    {\n"
    "        if (a == null || b == null || a.Length != b.Length) return a == b;\n"
    "        for (var i = 0; i < a.Length; i++) if (Lower(a[i]) != Lower(b[i])) return false;\n"
    "        return true;\n    }\n\n"
    "    public int GetHashCode(string name)\n    {\n"
    "        var hash = 0;\n"
    "        foreach (var letter in name) hash = unchecked(31 * hash + Lower(letter));\n"
    "        return hash;\n    }\n\n"
    "    public bool Equals(int a, int b) => a == b;\n"
    "    public int GetHashCode(int key) => key;\n"
    "    public bool Equals(long a, long b) => a == b;\n"
    "    public int GetHashCode(long key) => key.GetHashCode();\n}\n";

static const struct {
    const char *name, *reader;
} types[] = {
    [PACKED_TEXT] = {"string", "ReadString"},   [PACKED_INT32] = {"int", "ReadInt32"},
    [PACKED_INT64] = {"long", "ReadInt64"},     [PACKED_DOUBLE] = {"double", "ReadDouble"},
    [PACKED_BOOLEAN] = {"bool", "ReadBoolean"}, [PACKED_CHOICE] = {"int", "ReadInt32"},
};

static const char *type_of(schema *memory, const shipped_table *table,
                           const shipped_column *column) {
    packed_type type = packed_type_of(column->def);
    if (type == PACKED_CHOICE)
        return schema_format(memory, "%s%s", table->code_name, column->code_name);
    if (packed_is_list(column->def))
        return schema_format(memory, GENERIC "IReadOnlyList<%s>", types[type].name);
    return schema_format(memory, "%s%s", types[type].name,
                         column_may_lack_value(table, column) ? "?" : "");
}

static void emit_enum(FILE *out, schema *memory, const shipped_table *table,
                      const shipped_column *column) {
    fprintf(out, "\n/// <summary>The choices of %sRow.%s.</summary>\npublic enum %s\n{\n",
            table->code_name, column->code_name, type_of(memory, table, column));
    for (span rest = span_of(column->def->choices), item; list_next(&rest, &item);) {
        fprintf(out, "    /// <summary>%s</summary>\n    %s,\n", code_string_of(memory, item),
                code_name_of(memory, item));
    }
    fputs("}\n", out);
}

/* A property may have the name of a type, so those that are used here are given in full. */
static void emit_reading(FILE *out, schema *memory, const shipped_table *table,
                         const shipped_column *column) {
    const char *reader = types[packed_type_of(column->def)].reader;
    fprintf(out, "        this.%s = ", column->code_name);
    if (column->def->kind == TYD_COLUMN_CHOICE) {
        fprintf(out, "(%s)reader.%s();\n", type_of(memory, table, column), reader);
    } else if (packed_is_list(column->def)) {
        fprintf(out, "global::Tickyard.Data.Packed.List(reader, each => each.%s());\n", reader);
    } else if (column_may_lack_value(table, column)) {
        fprintf(out, "global::Tickyard.Data.Packed.OrNull(reader.%s());\n", reader);
    } else {
        fprintf(out, "reader.%s();\n", reader);
    }
}

static void emit_row(FILE *out, schema *memory, const shipped_table *table) {
    fprintf(out,
            "\n/// <summary>A row of %s.</summary>\npublic sealed class %sRow\n{\n"
            "    internal %sRow(" READER " reader)\n    {\n",
            code_string_of(memory, span_of(table->name)), table->code_name, table->code_name);
    FOR_EACH_COLUMN (table) emit_reading(out, memory, table, column);
    fputs("    }\n", out);
    FOR_EACH_COLUMN (table) {
        fprintf(out, "\n    /// <summary>%s</summary>\n    public %s %s { get; }\n",
                column_comment(memory, table, column), type_of(memory, table, column),
                column->code_name);
    }
    fputs("}\n", out);
    FOR_EACH_COLUMN (table) {
        if (column->def->kind == TYD_COLUMN_CHOICE) emit_enum(out, memory, table, column);
    }
}

static void emit_tables(FILE *out, shipment *all) {
    schema *memory = &all->memory;
    fputs("\n/// <summary>The tables that the game gives its clients.</summary>\n"
          "public sealed class Tables\n{\n    private Tables(" READER " reader)\n    {\n",
          out);
    FOR_EACH_TABLE (all) {
        fprintf(out,
                "        this.%s = new Table<%s, %sRow>(global::Tickyard.Data.Packed.List(reader, "
                "each => new %sRow(each)), row => row.%s, global::Tickyard.Data.Packed.Keys);\n",
                table->code_name, type_of(memory, table, table->columns), table->code_name,
                table->code_name, table->columns->code_name);
    }
    fputs("    }\n", out);
    FOR_EACH_TABLE (all) {
        fprintf(out, "\n    /// <summary>%s</summary>\n    public Table<%s, %sRow> %s { get; }\n",
                code_string_of(memory, span_of(table->name)),
                type_of(memory, table, table->columns), table->code_name, table->code_name);
    }
    fprintf(out,
            "\n    /// <summary>Reads the whole of " PACK_FILE ".</summary>\n"
            "    /// <exception cref=\"" BAD_DATA "\">It has other columns than this code, or is "
            "cut short.</exception>\n"
            "    public static Tables Read(byte[] bytes)\n    {\n"
            "        using var reader = new " READER "(new global::System.IO.MemoryStream(bytes, "
            "false));\n"
            "        try\n        {\n"
            "            if (reader.ReadUInt32() != 0x%08xu) throw new " BAD_DATA
            "(\"This is no file of tables.\");\n"
            "            if (reader.ReadUInt32() != 0x%08xu) throw new " BAD_DATA
            "(\"These tables have other columns than this code; take both from one run of "
            "tickyard gen.\");\n"
            "            var tables = new Tables(reader);\n"
            "            if (reader.BaseStream.Position == bytes.Length) return tables;\n"
            "        }\n"
            "        catch (global::System.IO.IOException) { }\n"
            "        catch (global::System.FormatException) { }\n"
            "        throw new " BAD_DATA "(\"The file of tables is damaged, or cut short.\");\n"
            "    }\n}\n",
            PACK_MARK, pack_fingerprint(all));
}

void tables_emit_csharp(FILE *out, shipment *all) {
    fputs("// <auto-generated>" TABLES_DO_NOT_EDIT "</auto-generated>\n#nullable enable\n\n"
          "namespace Tickyard.Data {\n",
          out);
    emit_tables(out, all);
    FOR_EACH_TABLE (all) emit_row(out, &all->memory, table);
    fprintf(out, "%s%s\n}\n", table_class, packed_class);
}
