/* The table "buffs". */
#pragma once

#include <tickyard/table.h>

#define BUFFS_TABLE "buffs"
#define EFFECT_EXPORT "effect"

/* The names and the enum are in the same order. */
#define BUILT_IN_EFFECTS "none|damage|heal|shield"
typedef enum { EFFECT_NONE, EFFECT_DAMAGE, EFFECT_HEAL, EFFECT_SHIELD } effect_kind;

typedef enum {
    REFRESH_RESET,
    REFRESH_IGNORE,
    REFRESH_RESTART,
    REFRESH_PANDEMIC,
    REFRESH_EXTEND
} refresh_rule;
typedef enum { OFFLINE_PAUSE, OFFLINE_RUN, OFFLINE_DROP } offline_rule;
typedef enum { STACK_BY_TARGET, STACK_BY_SOURCE } stack_owner;
typedef enum { EXPIRE_TOGETHER, EXPIRE_EACH } stack_expiry;

/* Long enough for any game, and short enough that sums of them can't overflow. */
#define BUFF_TIME_MAX TYD_DAYS(36500)

enum { HOOKS_MAX = 4 };

/* The columns that need no more work once they are read. */
typedef struct {
    tyd_duration period; /* 0 for no ticks */
    tyd_duration duration;
    int64_t amount;
    int32_t max_stacks;
    refresh_rule refresh;
    stack_owner stack_by;
    stack_expiry expiry;
    offline_rule offline;
    bool tick_on_apply;
    bool survives_death;
    bool ends_with_source;
    bool ends_on_damage;
} buff_rules;

typedef struct {
    const char *name;
    buff_rules rules;
    const char *effect;
    const char *modifiers; /* a cell_list, in which each parses */
    const char *group;
    const char *dispel;
    const char *diminish;
    tyd_names hooks;
    tyd_names tags;
    tyd_names blocked_by;
    tyd_names removes;
} buff_row;

extern const tyd_table_def buffs_table;
