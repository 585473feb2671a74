/* Monsters: units with a threat table and a brain. Spawn one with tyd_unit_def's `monster`. */
#ifndef TICKYARD_MONSTER_H
#define TICKYARD_MONSTER_H

#include <tickyard/machine.h>
#include <tickyard/skill.h>
#include <tickyard/zone.h>

/* The most units on one monster's threat table. A newcomer takes the place of one with less. */
#define TYD_THREATS_MAX 256

/* The most rules in one row, living adds of one monster, and monsters that answer one of a pack. */
#define TYD_RULES_MAX 32
#define TYD_ADDS_MAX 16
#define TYD_PACK_MAX 64

typedef enum tyd_drive {
    TYD_DRIVE_MANAGED = 0,
    TYD_DRIVE_SELF,
    TYD_DRIVE_EVENT,
    TYD_DRIVE_HYBRID
} tyd_drive;

/* A row of the table "monsters". */
typedef struct tyd_monster_row {
    const char *name;
    int64_t hp;
    tyd_fixed damage; /* the bases of these two stats */
    tyd_fixed speed;
    double attack_range;
    double chase_range;
    double leash_range;
    tyd_duration attack_cooldown;
    double sight_range;
    tyd_fixed sight_threat;
    tyd_fixed engage_threat;
    double wander_radius;
    tyd_duration respawn; /* or TYD_FOREVER */
    tyd_drive drive;
    const char *brain;
    tyd_names states;
    tyd_names buffs;   /* that it is born with */
    tyd_names skills;  /* buffs, for a brain to cast */
    const char *route; /* for a brain: read it with tyd_mind_route_point */
    tyd_names phases;
    const char *rules; /* these two as they were typed */
    const char *pack;
} tyd_monster_row;

/* Orders: see unit.h. They do nothing unless both units are alive, in one zone and within
 * `chase_range` or pursued, and the monster is not returning. A negative `amount` takes threat
 * away. For a unit that is no monster they are TYD_INVALID. */
TYD_API tyd_status tyd_monster_add_threat(tyd_ctx *ctx, tyd_actor monster, tyd_actor foe,
                                          tyd_fixed amount);

/* Raises the foe's threat to the highest, and makes it the target for this long. */
TYD_API tyd_status tyd_monster_taunt(tyd_ctx *ctx, tyd_actor monster, tyd_actor foe,
                                     tyd_duration duration);

/* Readers, which take NULL as those of unit.h do. */

/* The row that it was spawned or last respawned with, or NULL for a unit that is no monster. */
TYD_API const tyd_monster_row *tyd_monster_row_of(const tyd_unit *unit);

/* The name of its state, which lasts as long as the runtime does; or NULL. */
TYD_API const char *tyd_monster_state(const tyd_unit *unit);

/* The same for its phase; NULL if its row has none. */
TYD_API const char *tyd_monster_phase(const tyd_unit *unit);
TYD_API bool tyd_monster_is_awake(const tyd_unit *unit);
TYD_API tyd_actor tyd_monster_target(const tyd_unit *unit);

typedef struct tyd_threat {
    tyd_actor foe;
    tyd_fixed amount;
    tyd_fixed needed; /* the least that would make it the target from there; 0 if it is */
    double distance;
} tyd_threat;

/* Its threat table from index 0, the earliest first. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_monster_threat(const tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                                      tyd_threat *threat);

/* Why it has its target or has none, as a static phrase for people, whose words may change. */
TYD_API const char *tyd_monster_why(const tyd_unit *unit);

/* The monster that called it, or none if it is no add. */
TYD_API tyd_actor tyd_monster_master(const tyd_unit *unit);

typedef struct tyd_rule {
    const char *text;  /* valid for as long as the row is */
    uint32_t times;    /* that it has been followed in this fight */
    tyd_time last;     /* when it last was, in any fight; or TYD_FOREVER */
    int64_t last_hp;   /* the monster's, then */
    char why_not[200]; /* why it is not followed now, for people, in words that may change */
} tyd_rule;

/* Explains its rules, from index 0. TYD_NOT_FOUND past the last. */
TYD_API tyd_status tyd_monster_rule(tyd_ctx *ctx, const tyd_unit *unit, size_t index,
                                    tyd_rule *found);

/* The standard states. A brain can replace any of them, and have its own. */
enum {
    TYD_STATE_IDLE,
    TYD_STATE_WANDER,
    TYD_STATE_CHASE,
    TYD_STATE_ATTACK,
    TYD_STATE_RETURN,
    TYD_STATE_DEAD
};
enum { TYD_FIRST_OWN_STATE = 16 };

/* What a monster perceives: the `subject` of a brain's hooks, valid until they return. They may run
 * in the zone's actor, so they act only by the commands below. They run as their own module. */
typedef struct tyd_mind {
    /* The brain's own, aligned for any type; or NULL. A spawn, a respawn or the end of a return
     * zeroes it, and tyd_unit_revive does not. */
    void *memory;
    const tyd_monster_row *row;
    tyd_actor self;
    const tyd_unit *unit;
    tyd_point at;
    tyd_point home;
    tyd_actor target; /* or while it is held, a foe that is in reach; or none */
    const tyd_unit *target_unit;
    tyd_point target_at;
    tyd_duration time_in_state;
    bool is_moving;
    bool is_in_range; /* the target is within `attack_range` */
    bool is_ready;    /* its cooldown is over */
    bool is_rested;   /* it has been idle for a while: 1 to 4 s, at random */

    /* Which hook is running, for a function that serves several. */
    const tyd_export_def *owner; /* the brain, or the extra state */
    uint32_t state;              /* in a brain: the number of the present one */
    uint32_t transition;         /* in a brain's condition: the index of its transition */
} tyd_mind;

/* Commands, for the monster's actor to carry out once the hooks have returned. Those that would
 * change nothing are dropped, so a hook may repeat them each time. So are those past the 16th of
 * one thought. Pass them the hook's own `subject`, never a copy. */

/* Until it is `within` this of the point, which is brought inside the zone. */
TYD_API void tyd_mind_walk(tyd_mind *mind, tyd_point to, double within);
TYD_API void tyd_mind_halt(tyd_mind *mind);

/* Each does nothing unless it is ready, and starts the cooldown. A hit deals the stat `damage` to
 * the target, if that is in range. A cast applies a buff to the monster itself, or to a unit in
 * range. */
TYD_API void tyd_mind_hit(tyd_mind *mind);
TYD_API void tyd_mind_cast(tyd_mind *mind, const char *buff, tyd_actor on);

/* Uses one of skill.h's skills, and returns whether it may, which is once a thought. While it casts
 * it does not hit, and unless the skill is `while_moving`, it neither thinks nor walks. */
TYD_API bool tyd_mind_use(tyd_mind *mind, const char *skill, tyd_actor on);

/* For anything else: a message to the monster's actor, for a module that extends units. Its body is
 * those 8 bytes. A failure is only logged. */
TYD_API void tyd_mind_send(tyd_mind *mind, uint16_t opcode, uint64_t body);

/* Under the drives that have no heartbeat, has it think again by then. Rests, arrivals and damage
 * do that already, and so while it has a target do cooldowns and that target's moves. */
TYD_API void tyd_mind_think_in(tyd_mind *mind, tyd_duration delay);

/* A point of the row's `route`, which goes round for ever. False if it has none. */
TYD_API bool tyd_mind_route_point(const tyd_mind *mind, size_t index, tyd_point *point);

/* What an export of the kind "brain" points to: a machine whose base is the standard one. */
typedef struct tyd_brain_def {
    size_t memory_size; /* up to 64 KiB */
    TYD_LIST_OF(tyd_state_def) states;
    TYD_LIST_OF(tyd_transition_def) transitions;
    /* Optional: a monster stops, or respawns with another brain. It is for freeing what the module
     * keeps of that one elsewhere, and must not give orders. */
    void (*on_leave)(tyd_ctx *ctx, tyd_actor monster);
} tyd_brain_def;

/* What an export of the kind "extra_state" points to. A row's `states` add these to any brain:
 * while `when` holds, the monster is in that state instead, unless it is returning or dead. Their
 * mind has no memory. */
typedef struct tyd_extra_state_def {
    tyd_condition *when;
    tyd_state_hook *enter;
    tyd_state_hook *execute;
    tyd_state_hook *exit;
} tyd_extra_state_def;

/* Items for TYD_EXPORTS. */
#define TYD_BRAIN(name, ...) \
    { "brain", (name), &(const tyd_brain_def){__VA_ARGS__}, sizeof(tyd_brain_def) }
#define TYD_EXTRA_STATE(name, ...)                                        \
    {                                                                     \
        "extra_state", (name), &(const tyd_extra_state_def){__VA_ARGS__}, \
            sizeof(tyd_extra_state_def)                                   \
    }

#endif
