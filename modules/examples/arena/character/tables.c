/* The columns of items.csv and drops.csv. */
#include "character.h"

#define BONUS(stat)                                                           \
    {                                                                         \
        .name = #stat, TYD_FIELD(item, bonus.stat), .kind = TYD_COLUMN_FIXED, \
        .max = TYD_FIXED(1000000)                                             \
    }

const tyd_table_def items_table = {
    .row_size = sizeof(item),
    .columns = TYD_COLUMNS({.name = "name", TYD_FIELD(item, name), .kind = TYD_COLUMN_NAME},
                           {.name = "slot",
                            TYD_FIELD(item, slot),
                            .kind = TYD_COLUMN_CHOICE,
                            .choices = "weapon|armour|boots",
                            .is_required = true},
                           BONUS(damage), BONUS(max_hp), BONUS(speed)),
};

const tyd_table_def drops_table = {
    .row_size = sizeof(drop),
    .columns = TYD_COLUMNS({.name = "monster",
                            TYD_FIELD(drop, monster),
                            .kind = TYD_COLUMN_NAME,
                            .table = "monsters",
                            .shipping = TYD_SHIP_NEVER},
                           {.name = "percent",
                            TYD_FIELD(drop, percent),
                            .kind = TYD_COLUMN_INTEGER,
                            .is_required = true,
                            .max = 100},
                           {.name = "items",
                            TYD_FIELD(drop, items),
                            .kind = TYD_COLUMN_NAMES,
                            .table = "items",
                            .is_required = true}),
};
