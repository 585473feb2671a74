/* Writes the rows that go, with only the columns that go. */
#include "gen/tables/packing.h"

#include <endian.h>

#include "table/field.h"

packed_type packed_type_of(const tyd_column_def *def) {
    switch (def->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME:
    case TYD_COLUMN_NAMES: return PACKED_TEXT;
    case TYD_COLUMN_FIXED:
    case TYD_COLUMN_DOUBLE:
    case TYD_COLUMN_DOUBLES: return PACKED_DOUBLE;
    case TYD_COLUMN_BOOLEAN: return PACKED_BOOLEAN;
    case TYD_COLUMN_CHOICE: return PACKED_CHOICE;
    case TYD_COLUMN_INTEGER:
    case TYD_COLUMN_INTEGERS:
    case TYD_COLUMN_MILLISECONDS: break;
    }
    return def->size == sizeof(int32_t) ? PACKED_INT32 : PACKED_INT64;
}

bool packed_is_list(const tyd_column_def *def) {
    return def->kind == TYD_COLUMN_NAMES || def->kind == TYD_COLUMN_INTEGERS ||
           def->kind == TYD_COLUMN_DOUBLES;
}

/* FNV-1a, of the text and its zero. */
static uint32_t hash_text(uint32_t hash, const char *text) {
    do hash = (hash ^ (uint8_t)*text) * 0x01000193;
    while (*text++);
    return hash;
}

uint32_t pack_fingerprint(const shipment *all) {
    uint32_t hash = 0x811c9dc5;
    FOR_EACH_TABLE (all) {
        hash = hash_text(hash, table->name);
        FOR_EACH_COLUMN (table) {
            const tyd_column_def *def = column->def;
            char shape[] = {(char)('a' + packed_type_of(def)), packed_is_list(def) ? '*' : '1',
                            column_may_lack_value(table, column) ? '?' : '!', '\0'};
            hash = hash_text(hash_text(hash, def->name), shape);
            if (def->kind == TYD_COLUMN_CHOICE) hash = hash_text(hash, def->choices);
        }
    }
    return hash;
}

static void put_32(FILE *out, uint32_t value) {
    fwrite(&(uint32_t){htole32(value)}, sizeof value, 1, out);
}

static void put_64(FILE *out, int64_t value) {
    fwrite(&(uint64_t){htole64((uint64_t)value)}, sizeof value, 1, out);
}

static void put_double(FILE *out, double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_64(out, bits);
}

static void put_text(FILE *out, const char *text) {
    size_t size = strlen(text);
    for (; size >= 0x80; size >>= 7) putc((int)(size & 0x7f) | 0x80, out);
    putc((int)size, out);
    fputs(text, out);
}

static void put_list(FILE *out, tyd_column_kind kind, table_field list) {
    put_32(out, (uint32_t)list.names.count);
    for (size_t i = 0; i < list.names.count; i++) {
        if (kind == TYD_COLUMN_NAMES) put_text(out, list.names.items[i]);
        if (kind == TYD_COLUMN_INTEGERS) put_64(out, list.integers.items[i]);
        if (kind == TYD_COLUMN_DOUBLES) put_double(out, list.doubles.items[i]);
    }
}

static void put_field(FILE *out, const tyd_column_def *def, table_field field) {
    switch (def->kind) {
    case TYD_COLUMN_TEXT:
    case TYD_COLUMN_NAME: put_text(out, field.text); break;
    case TYD_COLUMN_INTEGER:
    case TYD_COLUMN_CHOICE:
        def->size == sizeof(int32_t) ? put_32(out, (uint32_t)field.integer)
                                     : put_64(out, field.integer);
        break;
    case TYD_COLUMN_FIXED: put_double(out, tyd_fixed_to_double(field.integer)); break;
    case TYD_COLUMN_DOUBLE: put_double(out, field.real); break;
    case TYD_COLUMN_MILLISECONDS:
        put_64(out, field.integer == TYD_FOREVER ? INT64_MIN : field.integer / TYD_MS(1));
        break;
    case TYD_COLUMN_BOOLEAN: putc(field.truth, out); break;
    case TYD_COLUMN_NAMES:
    case TYD_COLUMN_INTEGERS:
    case TYD_COLUMN_DOUBLES: put_list(out, def->kind, field); break;
    }
}

void pack_rows(FILE *out, shipment *all) {
    put_32(out, PACK_MARK);
    put_32(out, pack_fingerprint(all));
    FOR_EACH_TABLE (all) {
        size_t count = tyd_table_count(table->rows);
        uint32_t shipped = 0;
        for (size_t i = 0; i < count; i++) shipped += row_is_shipped(table->rows, i);
        put_32(out, shipped);
        for (size_t i = 0; i < count; i++) {
            if (!row_is_shipped(table->rows, i)) continue;
            FOR_EACH_COLUMN (table) {
                put_field(out, column->def,
                          table_field_of(column->def, tyd_table_row(table->rows, i)));
            }
        }
    }
}
