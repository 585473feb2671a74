/* Buffs: rows of the table "buffs", applied to units. See unit.h for how an order reaches one. */
#ifndef TICKYARD_BUFF_H
#define TICKYARD_BUFF_H

#include <tickyard/table.h>

/* The most buffs on one unit, and stacks in one buff. */
#define TYD_BUFFS_MAX 256
#define TYD_STACKS_MAX 1000

/* An order from a hook that this many hooks have led to is refused with TYD_LIMIT, and logged. So
 * are those past the 1,000th that follow on one core from one message or tick. */
#define TYD_TRIGGER_DEPTH_MAX 8

typedef enum tyd_buff_reason {
    TYD_REASON_NONE = 0,
    /* Why a buff has ended, or lost stacks. */
    TYD_REASON_EXPIRED,
    TYD_REASON_REMOVED, /* by an order, or by another buff's `removes` */
    TYD_REASON_DISPELLED,
    TYD_REASON_SPENT,       /* its shield is used up */
    TYD_REASON_DEATH,       /* also why a dead unit resists one */
    TYD_REASON_SOURCE_GONE, /* also why one from a dead caster is resisted */
    TYD_REASON_UNIT_GONE,
    TYD_REASON_PASSED, /* it goes on in the unit's new actor, on another core */
    /* Why a buff was resisted. */
    TYD_REASON_BLOCKED,
    TYD_REASON_DIMINISHED,
    TYD_REASON_IGNORED, /* its `refresh` is `ignore`, and it has all its stacks */
    TYD_REASON_NO_ROOM,
    TYD_REASON_EVADED, /* by a monster that is returning, or can't get to the caster */
    /* More reasons why one has ended. */
    TYD_REASON_DAMAGED,
    TYD_REASON_RESET, /* its monster has given up the fight, or respawned */
} tyd_buff_reason;

/* Such as "expired". Static. Any thread. */
TYD_API const char *tyd_buff_reason_name(tyd_buff_reason reason);

/* A copy of what one buff on a unit is now. */
typedef struct tyd_buff {
    const char *name;       /* it lasts as long as the runtime does */
    uint64_t id;            /* among the unit's buffs */
    tyd_actor source;       /* who last applied it, but for weaker applications; or none */
    int64_t amount;         /* for each stack */
    int64_t shield;         /* left */
    tyd_duration remaining; /* or TYD_FOREVER */
    uint32_t stacks;
    tyd_buff_reason reason; /* in `on_end` */
    bool is_restored;       /* in `on_apply`: it comes from a save */
    const char *effect;     /* in a hook: whose that is, for a function that serves several */
} tyd_buff;

typedef struct tyd_damage {
    int64_t amount;
    tyd_actor source; /* who gets the credit, or none */
    uint32_t kind;    /* the game's own, such as fire */
    const char *buff; /* in a hook: the buff whose tick this is, or NULL. Ignored in an order */
} tyd_damage;

/* A hook runs in the unit's actor, so tyd_self is the unit, and as its own module: see
 * tyd_module_enter. It may give any order, and stop the unit. */
typedef void tyd_buff_hook(tyd_ctx *ctx, const tyd_buff *buff);

/* What an export of the kind "effect" points to. The columns `effect` and `hooks` name these. */
typedef struct tyd_effect_def {
    tyd_buff_hook *on_apply; /* when the buff begins, and not for a refresh or a stack */
    tyd_buff_hook *on_tick;
    tyd_buff_hook *on_end; /* once for each `on_apply`, unless the process dies */
    /* Before the unit's shields take some damage. It may change the amount. */
    void (*on_damage)(tyd_ctx *ctx, const tyd_buff *buff, tyd_damage *damage);
} tyd_effect_def;

/* An item for TYD_EXPORTS: TYD_EFFECT("thorns", .on_damage = prick). */
#define TYD_EFFECT(name, ...) \
    { "effect", (name), &(const tyd_effect_def){__VA_ARGS__}, sizeof(tyd_effect_def) }

typedef struct tyd_buff_def {
    const char *name;
    tyd_actor source;      /* default: none */
    tyd_duration duration; /* default: the row's */
    int64_t amount;        /* default: the row's. TYD_ZERO for 0 */
    uint64_t stacks;       /* default 1 */
} tyd_buff_def;

/* An order. TYD_NOT_FOUND, logged, if the table has no such buff. For the running unit, TYD_REFUSED
 * if it resists. */
TYD_API tyd_status tyd_buff_apply(tyd_ctx *ctx, tyd_actor unit, const tyd_buff_def *def);

/* A buff must match every field that is set, so an empty filter takes all. */
typedef struct tyd_buff_filter {
    const char *name;
    const char *tag;
    const char *dispel; /* with this, the reason is TYD_REASON_DISPELLED */
    tyd_actor source;
    uint64_t id;
    uint64_t stacks; /* to take in all, the newest first; default: every one */
} tyd_buff_filter;

/* An order. It is no error if nothing matches. */
TYD_API tyd_status tyd_buff_remove(tyd_ctx *ctx, tyd_actor unit, const tyd_buff_filter *filter);

#endif
