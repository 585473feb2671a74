/* Tables' rows as Lua has them: copies that can't be changed, each made once on a core. */
#pragma once

#include "game/quantities.h"

/* The name of handles' metatable. */
#define TABLE_HANDLE "game table"

/* A table as the running code has it. It lasts until the next wait. */
typedef struct {
    const char *name;
    const tyd_table *table;
    const tyd_table_def *def;
} table_view;

/* Pushes a table's handle. A core has one for each name. */
void rows_push_handle(lua_State *L, const char *name);

/* Of the handle at that index. It raises an error if no module has the table. */
table_view rows_view(lua_State *L, int index);

/* Pushes a row of that view, or nil for NULL. */
void rows_push(lua_State *L, int index, table_view view, const void *row);

/* The same for a monster's, which may be from an earlier table. */
void rows_push_monster(lua_State *L, const tyd_monster_row *row);

/* How much of a column's name is that of its field: a time is in seconds, so it has no "_ms". */
size_t rows_field_size(const char *column, tyd_column_kind kind);
