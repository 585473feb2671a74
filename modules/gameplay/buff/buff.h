/* The steps of one buff's life, which applying, ticking, removing and restoring are made of. */
#pragma once

#include "buff/view.h"

/* If it is a shield: up to this, or to its total if that is less. */
void buff_set_shield(struct buff *self, int64_t shield);

/* A buff has one timer, so this replaces any other. It repeats with its period, so a tick that is
 * on time sets nothing. */
tyd_status buff_start_timer(tyd_ctx *ctx, struct buff *self, tyd_duration after);

/* Gives it a timer, for about then, if it will need one and has none. */
tyd_status buff_need_timer(tyd_ctx *ctx, struct buff *self, tyd_duration duration);

/* After a change to its next tick or its end. */
void buff_reschedule(tyd_ctx *ctx, const struct buff *self);

/* Adds a buff with no stacks yet, and all that it will need. It is the last of the items.
 * TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status buff_add(tyd_ctx *ctx, struct buffs *all, struct kind *kind, tyd_duration duration);

/* Adds a stack with its own end, or with EXPIRE_TOGETHER, with the end of them all. */
void buff_push_stack(struct buff *self, tyd_time end);

/* With EXPIRE_EACH. */
void buff_drop_earliest_stack(struct buff *self);

/* If the buff ends with its source, follows the new one. */
void buff_set_source(tyd_ctx *ctx, struct buffs *all, size_t index, tyd_actor source);

/* Publishes a change to a live buff, and brings the stats up to date. */
void buff_announce_change(tyd_ctx *ctx, struct buffs *all, size_t index, uint16_t event,
                          tyd_buff_reason reason);

void buff_tick(tyd_ctx *ctx, struct buffs *all, size_t index);

/* `at` is when it should have, for one that is late. Nothing happens if it has ended already. */
void buff_end(tyd_ctx *ctx, struct buffs *all, size_t index, tyd_buff_reason reason, tyd_time at);

/* The bearer's entry for a category, which is added if need be. NULL if memory runs out. */
struct tolerance *tolerance_need(struct buffs *all, symbol category);

/* The level that the next buff of the category would meet. */
uint32_t tolerance_level(const struct buffs *all, const struct tolerance *self, tyd_time now);
