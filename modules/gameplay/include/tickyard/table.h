/* Tables: designers' spreadsheets, read into C structs that every core shares. They belong to the
 * module "game", which must be loaded. Link tickyard::game. */
#ifndef TICKYARD_TABLE_H
#define TICKYARD_TABLE_H

#include <tickyard/module.h>

#define TYD_GAME_MODULE "game"

/* A number in thousandths: 2.8 is 2800. */
typedef int64_t tyd_fixed;

/* The nearest to an integer or a double. The macro can also initialise a static. */
static inline tyd_fixed tyd_fixed_of(double number) {
    return (tyd_fixed)(number * 1000 + (number < 0 ? -0.5 : 0.5));
}

#define TYD_FIXED(n)                                                                          \
    (__builtin_constant_p(n) ? (tyd_fixed)((double)(n)*1000 + ((double)(n) < 0 ? -0.5 : 0.5)) \
                             : tyd_fixed_of((double)(n)))

static inline double tyd_fixed_to_double(tyd_fixed fixed) {
    return (double)fixed / 1000;
}

/* A name has 1 to TYD_NAME_MAX bytes. Wherever this library compares two, it ignores ASCII case. */
typedef struct tyd_names {
    const char *const *items;
    size_t count; /* up to 64 */
} tyd_names;

/* Each has up to 1,024. */
typedef struct tyd_integers {
    const int64_t *items;
    size_t count;
} tyd_integers;

typedef struct tyd_doubles {
    const double *items;
    size_t count;
} tyd_doubles;

/* Each says what type of field it fills. */
typedef enum tyd_column_kind {
    TYD_COLUMN_TEXT = 0,     /* const char *, never NULL */
    TYD_COLUMN_NAME,         /* the same */
    TYD_COLUMN_NAMES,        /* tyd_names, written a|b|c, a,b,c or a;b;c */
    TYD_COLUMN_INTEGER,      /* int32_t or int64_t */
    TYD_COLUMN_FIXED,        /* tyd_fixed. 25% is 0.25 */
    TYD_COLUMN_MILLISECONDS, /* tyd_duration. With the fallback "never", it may be TYD_FOREVER */
    TYD_COLUMN_BOOLEAN,      /* bool */
    TYD_COLUMN_CHOICE,       /* an enum or int: which of `choices`, from 0 */
    TYD_COLUMN_DOUBLE,       /* double. 25% is 0.25. Write `min` and `max` with TYD_FIXED */
    TYD_COLUMN_INTEGERS,     /* tyd_integers, written as names are. The range is each item's */
    TYD_COLUMN_DOUBLES,      /* tyd_doubles, likewise */
} tyd_column_kind;

/* Whether `tickyard gen` writes a column for clients. The key goes with any other. */
typedef enum tyd_shipping {
    TYD_SHIP_IF_ASKED = 0, /* by a mark in its sheet, or with --ship */
    TYD_SHIP,              /* unless its sheet marks it as the server's */
    TYD_SHIP_NEVER,        /* whatever is asked. On the key, it keeps the whole table */
} tyd_shipping;

typedef struct tyd_column_def {
    const char *name;
    size_t offset; /* write these two with TYD_FIELD */
    size_t size;
    tyd_column_kind kind;
    bool is_required;
    const char *fallback; /* for a blank cell, as it would be typed; default: zero, or empty */
    int64_t min;          /* in the field's own unit; default 0 */
    int64_t max;          /* default: none. TYD_ZERO for 0 */
    const char
        *choices; /* such as "low|high". Beside a reference: what needs nothing to refer to */

    /* What a name, or each of a list, refers to. Integers can refer to a table too. */
    const char *table;       /* a key of this table */
    const char *export_kind; /* an export of this kind */
    const char *column;      /* what some row lists in this column; if none does, it is a warning */

    bool is_new; /* files predate it, so a heading that is nearly its name is only a warning */
    tyd_shipping shipping;
} tyd_column_def;

#define TYD_FIELD(type, field) .offset = offsetof(type, field), .size = sizeof(((type *)0)->field)
#define TYD_COLUMNS(...) TYD_ITEMS(tyd_column_def, __VA_ARGS__)

/* One row's check. It is valid until the `check` function returns. */
typedef struct tyd_row_check tyd_row_check;

/* Each reports a cell, unless that has been found wrong already. An error refuses the table. */
TYD_API void tyd_row_error(tyd_row_check *check, const char *column, const char *format, ...)
    TYD_PRINTF(3, 4);
TYD_API void tyd_row_warning(tyd_row_check *check, const char *column, const char *format, ...)
    TYD_PRINTF(3, 4);

/* What an export of the kind "table" points to. */
typedef struct tyd_table_def {
    size_t row_size; /* up to 4 KiB */
    /* Up to 256. The first is the key: a name or an integer, required and unique. */
    TYD_LIST_OF(tyd_column_def) columns;
    /* Optional, for rules that span cells. It may run on a worker. */
    void (*check)(tyd_row_check *check, const void *row);
    bool is_optional; /* the tables' folder need not have a file for it */
} tyd_table_def;

/* An item for TYD_EXPORTS. `def` is a variable. */
#define TYD_TABLE(name, def) \
    { "table", (name), &(def), sizeof(tyd_table_def) }

typedef struct tyd_table tyd_table;

/* The table as it is now, or NULL if no module exports it. It and its rows are valid until the
 * handler returns; to keep a row, copy it or keep its key. */
TYD_API const tyd_table *tyd_table_get(tyd_ctx *ctx, const char *name);

/* A NULL table is an empty one. Rows are in the file's order, and NULL if there is no such row. */
TYD_API size_t tyd_table_count(const tyd_table *table);
TYD_API const void *tyd_table_row(const tyd_table *table, size_t index);
TYD_API const char *tyd_table_key(const tyd_table *table, size_t index);
TYD_API const void *tyd_table_find(const tyd_table *table, const char *key);
TYD_API const void *tyd_table_find_integer(const tyd_table *table, int64_t key);

/* Where it was read from, or NULL if it has not been. */
TYD_API const char *tyd_table_path(const tyd_table *table);

/* The columns and rows of its file that were taken for notes, as a list for people; or NULL. */
TYD_API const char *tyd_table_passed_over(const tyd_table *table);

/* CSV, JSON or an .xlsx workbook. A JSON file is a list of rows, or an object that has one under
 * the table's name. */
typedef struct tyd_table_source {
    const char
        *table; /* default: those that a workbook names, or the one that its columns fit best */
    const char *path;
    tyd_bytes
        text; /* optional: UTF-8 or a workbook in place of the file, whose path then names it */
} tyd_table_source;

/* Reads tables, checks them along with all the others, and swaps them in together on every core, as
 * tyd_module_share does. It blocks, so it is for `on_prepare` and for small texts. After an error
 * nothing has changed.
 *
 * TYD_INVALID, with each fault logged. TYD_NOT_FOUND without the module "game". The errors of
 * tyd_module_share. */
TYD_API tyd_status tyd_tables_load(tyd_ctx *ctx, const tyd_table_source *sources, size_t count);

/* Send, ask or post this opcode to this service to do the same from the tables' files, on a worker.
 * The body is one table's name, or empty for all. The answer is TYD_OK, TYD_NOT_FOUND for an
 * unknown table, or as above. Its body has the errors and warnings, a line each.
 * The second opcode answers in the same way, but changes and logs nothing. */
#define TYD_TABLES_SERVICE "tables"
enum { TYD_OP_RELOAD_TABLES = 300, TYD_OP_CHECK_TABLES = 302 };

#endif
