/* A monster's state. Its threat table and its mind belong to its zone's thread, and any actor there
 * may change them. Its unit and its timers change only in its own handlers. */
#pragma once

#include "ai/row.h"
#include "table/table.h"
#include "zone/state.h"

enum {
    OP_NUDGE = 340,
    OP_HEARTBEAT,
    OP_ALARM,
    OP_OBEY,
    OP_THREAT,
    OP_TAUNT,
    OP_ROUSE,
    OP_BATCH,
    OP_RETRY_NUDGE,
    OP_ADOPT
};

/* What every unit in a zone is to the monsters. */
struct fighter {
    struct body body;
    list threats; /* its entries in monsters' tables */
};

/* One entry of a threat table. */
struct threat_entry {
    struct monster *holder;
    struct fighter *foe;
    tyd_fixed threat;
    bool is_engaged; /* by harm or by `engage_threat`, so it stays a foe with no threat */
    bool is_pursued; /* past `chase_range`, as far as the leash allows */
    list in_holder;
    list in_foe;
    tyd_time give_up_at; /* on a target that it has no way to, or 0 */
};

typedef enum { WHY_NONE, WHY_HIGHEST, WHY_NEAR, WHY_FAR, WHY_TAUNT, WHY_CALLED } target_reason;

/* How often it needs to think. */
typedef enum { PACE_ATTACK, PACE_CHASE, PACE_WANDER, PACES, NO_PACE = PACES } pace;

enum { NO_EXTRA_STATE = -1 };

/* What others' steps read of it comes first, and then what its thoughts do. */
struct monster {
    struct fighter fighter;
    const tyd_monster_row *row;
    struct threat_entry *target;
    list threats; /* the earliest first */
    uint32_t threat_count;
    target_reason why;
    tyd_time taunted_until;
    tyd_machine machine;
    int extra_state; /* which of the row's it is in */
    uint32_t brain;  /* the index of an export */
    pace beat;       /* of its batch or its heartbeat */
    uint32_t era;    /* commands from an earlier one are void */
    bool is_awake;
    bool is_nudged;
    bool has_commands;  /* in its mailbox */
    bool is_acting;     /* it is carrying some out */
    bool is_being_born; /* so the buffs that it gives itself are of no fight */
    bool is_scripted;   /* it has rules, phases or a master */
    bool is_answering;  /* another's call, at this moment */
    bool must_call;     /* its pack, for a new target */
    symbol state_name;
    symbol entered; /* the name of the state that it has last entered */

    tyd_point home;
    tyd_time ready_at;
    tyd_time rested_at;
    tyd_time think_at; /* as its brain has asked */
    list in_batch;
    uintptr_t later_in_batch; /* the address of one that came some way after it last time */
    void *memory;
    uint32_t memory_size;
    uint32_t extra_states[EXTRA_STATES_MAX]; /* indexes of exports */

    tyd_time alone_since; /* or TYD_FOREVER */
    tyd_time retry_at;    /* of a nudge that has failed */
    tyd_timer heartbeat;
    tyd_timer alarm;
    tyd_time alarm_at;
    double home_height;
    struct dead_end *dead_ends; /* or NULL */
    tyd_table *table;           /* which it holds, for its row */
};

static inline struct fighter *fighter_of(struct body *body) {
    return CONTAINER_OF(body, struct fighter, body);
}

/* NULL for a player's body, or none. */
static inline struct monster *monster_of(struct body *body) {
    return body && body->side == SIDE_MONSTERS
               ? CONTAINER_OF(fighter_of(body), struct monster, fighter)
               : NULL;
}

static inline tyd_unit *monster_unit(const struct monster *self) {
    return self->fighter.body.unit;
}

static inline bool monster_is_in(const struct monster *self, uint32_t state) {
    return self->machine.is_running && self->machine.state == state;
}

/* In a fight, or on its way home from one. */
static inline bool monster_is_busy(const struct monster *self) {
    return self->target || self->extra_state != NO_EXTRA_STATE ||
           monster_is_in(self, TYD_STATE_CHASE) || monster_is_in(self, TYD_STATE_ATTACK) ||
           monster_is_in(self, TYD_STATE_RETURN);
}

/* Whether it sees a player, or a player sees it. */
static inline bool monster_has_company(const struct monster *self) {
    return self->fighter.body.seen.count + self->fighter.body.watchers.count > 0;
}

/* Has its actor see whether it should wake, sleep, think or change its pace. From any actor of the
 * core. */
void monster_nudge(tyd_ctx *ctx, struct monster *self);
void monster_nudge_later(tyd_ctx *ctx, struct monster *self);

static inline tyd_duration pace_period(const struct zone *zone, pace of) {
    return of == PACE_ATTACK  ? zone->def.attack_period
           : of == PACE_CHASE ? zone->def.chase_period
                              : zone->def.wander_period;
}

/* Whether it thinks on each event now, having no beat. */
static inline bool monster_reacts(const struct monster *self) {
    return self->beat == NO_PACE && (self->row->drive >= TYD_DRIVE_EVENT || self->is_scripted);
}
