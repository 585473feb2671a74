/* A unit's state. */
#pragma once

#include "buff/buffs.h"
#include "common/check.h"

struct stat {
    tyd_fixed base;
    tyd_fixed value; /* with the buffs */
    symbol name;
};

/* The first field of the game module's state in each of its types of actor. */
typedef enum { ROLE_NONE, ROLE_UNIT, ROLE_ZONE } actor_role;

struct body;

/* What a unit that has a body tells the layers above. */
struct unit_observer {
    /* Fills in an event's zone and positions. */
    void (*locate)(const tyd_unit *unit, tyd_unit_event *event);
    /* Sets `*attacker` for `damaged`, if the source is a unit of this core and that matters. */
    bool (*is_immune)(tyd_ctx *ctx, const tyd_unit *unit, tyd_actor source,
                      const tyd_unit **attacker);
    reception (*receive)(tyd_ctx *ctx, tyd_unit *unit, const struct kind *kind, tyd_actor source);
    void (*changed)(tyd_ctx *ctx, tyd_unit *unit); /* a stat or a tag may have */
    void (*damaged)(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit *attacker, int64_t amount);
    void (*healed)(tyd_ctx *ctx, tyd_unit *unit, tyd_actor source, int64_t amount);
    void (*died)(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit *attacker);
    void (*revived)(tyd_ctx *ctx, tyd_unit *unit);
    void (*cast_ended)(tyd_ctx *ctx, tyd_unit *unit);
    /* As tyd_monster_taunt, for its skills. */
    tyd_status (*taunt)(tyd_ctx *ctx, tyd_actor monster, tyd_actor foe, tyd_duration duration);
};

/* What a unit that is shown to clients tells of itself. From any actor of its core. */
struct unit_listener {
    void (*hear)(tyd_ctx *ctx, tyd_unit *unit, const tyd_unit_event *event);
    /* `note` is the sighting's. */
    void (*lose_sight)(tyd_ctx *ctx, tyd_unit *unit, const struct body *seen, uint32_t note);
    void (*leave_zone)(tyd_ctx *ctx, tyd_unit *unit); /* while it is still seen */
};

struct tyd_unit {
    actor_role role;
    uint16_t stat_count;
    uint16_t stats_searched; /* for pools */
    int64_t hp;
    int64_t max_hp;
    tyd_actor id;
    struct body *body;     /* once it has been in a zone */
    struct caster *caster; /* once it has used a skill, or has a pool or rules */
    struct buffs buffs;
    const struct unit_observer *observer; /* along with a body */
    struct stat *stats;
    const struct unit_listener *listener; /* or NULL */
};

static inline tyd_unit *unit_bearing(struct buffs *buffs) {
    return CONTAINER_OF(buffs, tyd_unit, buffs);
}

/* As tyd_unit_of, for the game module's own code. */
static inline tyd_unit *unit_find(const tyd_ctx *ctx, tyd_actor actor) {
    tyd_unit *unit = tyd_state_of(ctx, actor);
    return unit && unit->role == ROLE_UNIT ? unit : NULL;
}

/* If not, the event need not be made. */
static inline bool unit_is_heard(const tyd_ctx *ctx, const tyd_unit *self, uint16_t event) {
    return self->listener || tyd_event_is_heard(ctx, event);
}

/* Fills in who, when and where, and publishes it. From any actor of its core. */
void unit_announce(tyd_ctx *ctx, tyd_unit *self, tyd_unit_event *event);

/* The same for an event that has no more to it than this. */
static inline void unit_report(tyd_ctx *ctx, tyd_unit *self, uint16_t event, tyd_actor other,
                               int64_t amount) {
    if (unit_is_heard(ctx, self, event))
        unit_announce(ctx, self,
                      &(tyd_unit_event){.event = event, .other = other, .amount = amount});
}
