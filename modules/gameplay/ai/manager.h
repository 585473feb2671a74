/* The `managed` drive: a zone thinks for its awake monsters, a tenth of each pace's at a time. */
#pragma once

#include "ai/monster.h"

enum { BATCHES = 10 };

struct lane {
    list batches[BATCHES];
    size_t count;
    uint32_t next_to_fill;
    uint32_t next_to_think;
    tyd_timer timer; /* only while it has monsters */
    bool is_rousing;
};

struct managed_zone {
    struct zone zone;
    size_t awake; /* of all drives */
    struct lane lanes[PACES];
};

static inline struct managed_zone *manager_of(const struct monster *monster) {
    return CONTAINER_OF(monster->fighter.body.zone, struct managed_zone, zone);
}

/* While it is in a zone. */
static inline void monster_set_awake(struct monster *self, bool is_awake) {
    manager_of(self)->awake += (size_t)is_awake - self->is_awake;
    self->is_awake = is_awake;
}

void manager_start(struct managed_zone *self);

/* Moves a monster to the lane of a pace, or with NO_PACE, out of all. From any actor here. */
void manager_assign(tyd_ctx *ctx, struct monster *monster, pace wanted);

/* For OP_ROUSE and OP_BATCH, whose body is a pace. */
tyd_handler_fn manager_on_rouse;
tyd_handler_fn manager_on_batch;
