/* Units: actors with hp, stats and buffs. Their type is "unit", which a game may extend with
 * handlers that never await.
 *
 * Any code may give a unit an order. In the unit's own handlers and hooks it is carried out at
 * once. From anywhere else it is a message, with the errors of tyd_send, and events tell what came
 * of it. Every order can return TYD_INVALID, TYD_LIMIT, TYD_NO_MEMORY, and TYD_NOT_FOUND without
 * the module "game". */
#ifndef TICKYARD_UNIT_H
#define TICKYARD_UNIT_H

#include <tickyard/buff.h>

#define TYD_UNIT_TYPE "unit"

/* Stats lie within this of 0, in thousandths. So do hp and amounts, as whole numbers. */
#define TYD_STAT_LIMIT INT64_C(1000000000000000)
#define TYD_AMOUNT_LIMIT INT64_C(1000000000000)

/* The most stats of one unit, counting those that its buffs have modified. */
#define TYD_STATS_MAX 256

typedef struct tyd_stat {
    const char *name;
    tyd_fixed value;
} tyd_stat;

#define TYD_STATS(...) TYD_ITEMS(tyd_stat, __VA_ARGS__)

/* A place in a zone. */
typedef struct tyd_point {
    double x;
    double y;
} tyd_point;

typedef struct tyd_unit_def {
    const char *name; /* optional, for tyd_find */
    int64_t hp;       /* and `max_hp`, unless `stats` has that; default: as saved, or 100 */
    TYD_LIST_OF(tyd_stat) stats; /* bases, which replace saved ones. Any other is 0 */
    tyd_bytes saved;             /* optional: from tyd_unit_save, in this run or an earlier one */
    tyd_bytes argument;          /* optional: copied, for tyd_unit_argument */

    tyd_actor zone; /* optional: see zone.h */
    tyd_point at;
    double sight;        /* how far it sees; default: nothing, or a monster's `sight_range` */
    const char *monster; /* a row of the table "monsters"; default: it is a player */
    uint64_t party;      /* optional: as tyd_unit_set_party */
    double height; /* where a mesh has several floors, it takes the one that is nearest to this */
} tyd_unit_def;

/* Makes a unit on its zone's node and core, or with no zone here. Nothing in `def` is kept. `unit`
 * may be NULL. If only the zone's core can tell that the zone has gone, or that `at` is outside it,
 * the unit fails to start, and the spawner gets a notice.
 *
 * The errors of tyd_spawn. TYD_NOT_FOUND for an unknown monster too, TYD_INVALID for a damaged
 * save, and TYD_UNSUPPORTED for one of a later release. */
TYD_API tyd_status tyd_unit_spawn(tyd_ctx *ctx, const tyd_unit_def *def, tyd_actor *unit);

/* As tyd_start_argument, for the `on_start` of a module that extends units. */
TYD_API tyd_bytes tyd_unit_argument(const tyd_ctx *ctx);

/* Orders. Damage and healing do nothing to the dead, nor a revival to the living. */

TYD_API tyd_status tyd_unit_damage(tyd_ctx *ctx, tyd_actor unit, const tyd_damage *damage);

TYD_API tyd_status tyd_unit_heal(tyd_ctx *ctx, tyd_actor unit, int64_t amount, tyd_actor source);

/* With this much hp, or with 0 for all of it. */
TYD_API tyd_status tyd_unit_revive(tyd_ctx *ctx, tyd_actor unit, int64_t hp);

TYD_API tyd_status tyd_unit_set_base(tyd_ctx *ctx, tyd_actor unit, const char *stat,
                                     tyd_fixed base);

/* Events. A topic's key is the unit's id, its zone's id, or for those of all units, 0. */
enum {
    TYD_BUFF_APPLIED = 400, /* or refreshed, or stacked */
    TYD_BUFF_RESISTED,
    TYD_BUFF_TICKED,
    TYD_BUFF_SHRANK, /* it has lost some of its stacks */
    TYD_BUFF_ENDED,
    TYD_STAT_CHANGED,
    TYD_UNIT_DAMAGED,
    TYD_UNIT_HEALED,
    TYD_UNIT_DIED,
    TYD_UNIT_REVIVED,

    /* It has been placed, set out, turned, changed its speed or stopped. `amount` is the speed. */
    TYD_UNIT_MOVED,
    TYD_SIGHT_ENTERED, /* `other` has come into its sight */
    TYD_SIGHT_LEFT,
    TYD_UNIT_PASSED,   /* `other` is its id in events from now on, which may be the same */
    TYD_UNIT_BARRED,   /* from the zone `other`, with the status in `amount` */
    TYD_UNIT_STRANDED, /* its zone has gone, so it is in none */

    TYD_MONSTER_STATE,  /* `name` is its new one */
    TYD_MONSTER_TARGET, /* `other` is its new one, or none, and `name` says why in a word */
    TYD_MONSTER_HIT,    /* `other`, for `amount` before hooks and shields */
    TYD_MONSTER_CAST,   /* the buff `name`, on `other` */
    TYD_MONSTER_WOKE,
    TYD_MONSTER_SLEPT,

    /* `name` is the skill. One with no cast time lands without beginning. */
    TYD_SKILL_BEGAN,       /* on `other`, or none, and it lands in `remaining` */
    TYD_SKILL_LANDED,      /* on `other`, or none, and it affects `amount` units */
    TYD_SKILL_INTERRUPTED, /* by `other`, or none, for `reason` */
    TYD_SKILL_REFUSED,     /* on `other`, for `reason` */

    TYD_MONSTER_PHASE,     /* `name` is its new one */
    TYD_MONSTER_RULE,      /* it follows the one whose number, from 1, is `amount` */
    TYD_MONSTER_CALLED,    /* the add `other`, of the row `name` */
    TYD_MONSTER_DISMISSED, /* the add `other`, which was alive */

    TYD_UNIT_TARGETED, /* a player has chosen `other`, or none */
};

/* The body of each. */
typedef struct tyd_unit_event {
    tyd_time time;
    tyd_actor unit;
    tyd_actor other; /* the source of the buff, damage or healing; the killer */
    int64_t amount;  /* of a tick, or of hp. A stat's new value, or a speed, is a tyd_fixed */
    int64_t shield;  /* left on the buff; taken from the damage */
    int64_t hp;      /* afterwards */
    tyd_duration remaining; /* of the buff, or TYD_FOREVER */
    uint32_t stacks;
    uint16_t event;
    uint16_t reason;             /* a tyd_buff_reason, or a tyd_skill_reason */
    char name[TYD_NAME_MAX + 1]; /* of the stat, or the buff, even for its damage; or "" */
    tyd_actor zone;
    tyd_point position;
    tyd_point heading_for; /* where its present straight line ends */
} tyd_unit_event;

/* For reading. It is valid until the handler returns, awaits or gives an order. */
typedef struct tyd_unit tyd_unit;

/* NULL unless the actor is a unit on this core that has started. The calls below take NULL, and
 * give 0, false or TYD_NOT_FOUND for it. */
TYD_API const tyd_unit *tyd_unit_of(tyd_ctx *ctx, tyd_actor actor);

/* 0 if it is dead. */
TYD_API int64_t tyd_unit_hp(const tyd_unit *unit);

/* With its buffs, from a cache; and without. */
TYD_API tyd_fixed tyd_unit_stat(const tyd_unit *unit, const char *stat);
TYD_API tyd_fixed tyd_unit_base(const tyd_unit *unit, const char *stat);

/* Its stats' names, from index 0, then NULL. They last as long as the runtime does. */
TYD_API const char *tyd_unit_stat_name(const tyd_unit *unit, size_t index);

TYD_API bool tyd_unit_has_tag(const tyd_unit *unit, const char *tag);

/* Over all its buffs of this name. */
TYD_API uint32_t tyd_unit_stacks(const tyd_unit *unit, const char *buff);

/* Its buffs from index 0, the oldest first. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_unit_buff(const tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                                 tyd_buff *buff);

typedef enum tyd_modifier_kind {
    TYD_MODIFIER_ADD = 0,  /* attack+20 */
    TYD_MODIFIER_PERCENT,  /* attack+50% */
    TYD_MODIFIER_MULTIPLY, /* speed*0.7 */
    TYD_MODIFIER_OVERRIDE, /* speed=0 */
} tyd_modifier_kind;

/* One modifier of one buff. */
typedef struct tyd_contribution {
    const char *buff;
    tyd_actor source;
    tyd_fixed amount; /* for each stack */
    tyd_modifier_kind operation;
    uint32_t stacks;
    const char *beaten_by; /* the buff that makes it count for nothing, or NULL */
} tyd_contribution;

/* Explains a stat: what modifies its base, from index 0. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_unit_contribution(const tyd_unit *unit, const char *stat, size_t index,
                                         tyd_contribution *contribution);

/* The same in words, cut to fit: "240 = base 100, +20 sword, +50% rage x2". Returns `text`. */
TYD_API char *tyd_unit_explain(const tyd_unit *unit, const char *stat, char *text, size_t room);

/* Writes its hp, bases, buffs and diminishing returns, for tyd_unit_def. Returns the size, which is
 * more than `room` if that was too little. */
TYD_API size_t tyd_unit_save(const tyd_ctx *ctx, const tyd_unit *unit, void *buffer, size_t room);

/* From any core: ask a unit this, with no body, and the reply is its save. */
enum { TYD_OP_SAVE_UNIT = 301 };

#endif
