/* Skills: rows of the table "unit_skills", which players and monsters use. The library judges each
 * use, so a client's wish can be passed on as it is. See unit.h for orders and events. */
#ifndef TICKYARD_SKILL_H
#define TICKYARD_SKILL_H

#include <tickyard/unit.h>

#define TYD_SKILLS_TABLE "unit_skills"

/* The most units that one use affects, and cooldowns that run on one unit. */
#define TYD_SKILL_TARGETS_MAX 256
#define TYD_COOLDOWNS_MAX 256

typedef enum tyd_affects {
    TYD_AFFECTS_USUAL = 0, /* only in a cell: a row that has been read has one of the others */
    TYD_AFFECTS_FOES,
    TYD_AFFECTS_FRIENDS,
    TYD_AFFECTS_SELF
} tyd_affects;

/* What a skill's `radius` is round. */
typedef enum tyd_area { TYD_AREA_TARGET = 0, TYD_AREA_CASTER, TYD_AREA_GROUND } tyd_area;

typedef struct tyd_skill_row {
    const char *name;
    bool for_players;
    tyd_names needs; /* tags of its caster */
    tyd_names blocked_by;

    tyd_affects affects;
    double range; /* 0 if it takes no aim */
    double radius;
    tyd_area area;
    double arc; /* in degrees */
    int32_t max_targets;

    tyd_duration cooldown;
    tyd_duration shared_cooldown;
    tyd_duration cast;
    bool while_moving;
    bool ends_on_damage;
    bool uninterruptible;
    tyd_fixed cost;
    const char *pool; /* the stat whose base pays that */

    int64_t damage;
    int64_t healing;
    tyd_fixed power; /* a share of the caster's `power_stat` */
    const char *power_stat;
    int32_t damage_kind;
    tyd_names buffs;
    tyd_names self_buffs;
    const char *dispels;
    bool interrupts;
    tyd_duration taunt;
} tyd_skill_row;

typedef enum tyd_skill_reason {
    TYD_SKILL_OK = 0,
    /* Why a use is refused, in the order that they are tried. Most can also end a cast. */
    TYD_SKILL_UNKNOWN, /* the table has no such row */
    TYD_SKILL_DEAD,
    TYD_SKILL_NOT_ALLOWED, /* it is not `for_players`, or the unit lacks a tag that it `needs` */
    TYD_SKILL_STUNNED,
    TYD_SKILL_BLOCKED,
    TYD_SKILL_NO_TARGET, /* no living unit of its zone, or no point there */
    TYD_SKILL_WRONG_TARGET,
    TYD_SKILL_TOO_FAR,
    TYD_SKILL_NO_LINE,
    TYD_SKILL_BUSY, /* with another cast */
    TYD_SKILL_NOT_READY,
    TYD_SKILL_CANT_PAY,
    /* More reasons why a cast has ended. */
    TYD_SKILL_MOVED,
    TYD_SKILL_DAMAGED,
    TYD_SKILL_BROKEN,    /* by another's tyd_skill_interrupt, or a skill that `interrupts` */
    TYD_SKILL_CANCELLED, /* by its own, or as it left its zone or gave up the fight */
} tyd_skill_reason;

/* Such as "too_far". Static. Any thread. */
TYD_API const char *tyd_skill_reason_name(tyd_skill_reason reason);

/* The name of an event's `reason`, whether a skill's or a buff's; or NULL. Static. Any thread. */
TYD_API const char *tyd_unit_event_reason(const tyd_unit_event *event);

typedef struct tyd_skill_def {
    const char *name;
    tyd_actor target; /* for a skill with a `range`. For friends, the default is the caster */
    tyd_point at;     /* with no target, for a skill whose `area` is the ground, or has an `arc` */
} tyd_skill_def;

/* An order. For the running unit, TYD_REFUSED if it may not: tyd_skill_check then says why, as the
 * event TYD_SKILL_REFUSED always does. Nothing is logged. */
TYD_API tyd_status tyd_skill_use(tyd_ctx *ctx, tyd_actor unit, const tyd_skill_def *def);

/* An order, which ends the unit's cast, if it has one. With the unit itself as `source`, even one
 * that is `uninterruptible`. */
TYD_API tyd_status tyd_skill_interrupt(tyd_ctx *ctx, tyd_actor unit, tyd_actor source);

/* Readers, which take NULL as those of unit.h do. Names last as long as the runtime does. */

/* Why a use would be refused now. TYD_SKILL_DEAD for no unit. */
TYD_API tyd_skill_reason tyd_skill_check(tyd_ctx *ctx, const tyd_unit *unit,
                                         const tyd_skill_def *def);

typedef struct tyd_cast {
    const char *name;
    tyd_actor target; /* or none */
    tyd_point at;     /* where it was aimed as it began */
    tyd_time began;
    tyd_time ends;
} tyd_cast;

/* TYD_NOT_FOUND if it is casting nothing. */
TYD_API tyd_status tyd_unit_cast(const tyd_unit *unit, tyd_cast *cast);

/* The name of the cooldown that all skills with a `shared_cooldown` have. */
#define TYD_SHARED_COOLDOWN "*"

typedef struct tyd_cooldown {
    const char *name;
    tyd_time began;
    tyd_time ends;
} tyd_cooldown;

/* Those that are running, from index 0. They start only with one of the skills' events, and end
 * early only as a monster resets. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_unit_cooldown(const tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                                     tyd_cooldown *cooldown);

#endif
