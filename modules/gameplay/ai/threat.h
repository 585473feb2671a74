/* Threat tables. The target is chosen anew at each change of threat or distance, so it does not
 * depend on when the monster next thinks. From any actor of the core. */
#pragma once

#include "ai/monster.h"
#include "unit/orders.h"

/* The foe as a fighter in the body's zone, or NULL. */
static inline struct fighter *fighter_beside(const struct body *body, const tyd_unit *foe) {
    return foe && foe->body && body->zone && foe->body->zone == body->zone ? fighter_of(foe->body)
                                                                           : NULL;
}

static inline struct fighter *fighter_near(const tyd_ctx *ctx, const struct body *body,
                                           tyd_actor foe) {
    return fighter_beside(body, unit_find(ctx, foe));
}

/* Adds the threat of harm, which starts a fight however little it is, and from however far. Nothing
 * happens if `foe` is NULL, or if either can't fight. */
void threat_provoke(tyd_ctx *ctx, struct monster *self, struct fighter *foe, tyd_fixed amount);

/* The same with no threat, at another monster's call. */
void threat_join(tyd_ctx *ctx, struct monster *self, struct fighter *foe);

/* Takes every foe's threat to 0. It goes on fighting them. */
void threat_forget(tyd_ctx *ctx, struct monster *self);

/* Of the foes within `attack_range`, or NULL. */
const struct threat_entry *threat_highest_in_reach(tyd_ctx *ctx, const struct monster *self);

/* Adds the threat of a sighting, once, as soon as that would count. */
void threat_note(tyd_ctx *ctx, struct body *watcher, struct sighting *sighting);
void threat_note_all(tyd_ctx *ctx, struct monster *self);

/* Drops the foes that are too far off, and chooses the target. */
void threat_review(tyd_ctx *ctx, struct monster *self);

/* At a thought, with a target: drops that once obstacles have kept it out of reach for a while. */
void threat_review_way(tyd_ctx *ctx, struct monster *self);

/* Empties its table, and forgets what it has sighted. */
void threat_clear(tyd_ctx *ctx, struct monster *self);

/* Takes a fighter off every table. */
void threat_forgive(tyd_ctx *ctx, struct fighter *foe);

/* Splits the threat of a heal among the monsters that fight with the healed on their tables. */
void threat_share_heal(tyd_ctx *ctx, struct fighter *healed, tyd_actor healer, int64_t hp);

/* For OP_THREAT and OP_TAUNT, whose body is an order. */
tyd_handler_fn threat_on_order;
