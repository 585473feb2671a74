/* What can be read off one buff. */
#pragma once

#include "buff/buffs.h"
#include "common/check.h"

static inline bool buff_is_live(const struct buff *self) {
    return self->stacks > 0;
}

static inline int64_t buff_shield(const struct buff *self) {
    return self->extras ? self->extras->shield : 0;
}

static inline bool buff_expires_each(const struct buff *self) {
    return self->kind->rules.expiry == EXPIRE_EACH;
}

static inline tyd_time buff_next_due(const struct buff *self) {
    return MIN(self->next_tick, self->end);
}

/* Of its last stack. */
static inline tyd_time buff_last_end(const struct buff *self) {
    return self->extras && buff_expires_each(self) && self->stacks
               ? self->extras->ends[self->stacks - 1]
               : self->end;
}

/* Its amount, over all its stacks. */
static inline int64_t buff_total(const struct buff *self) {
    return MAX(MIN(self->amount * self->stacks, TYD_AMOUNT_LIMIT), -TYD_AMOUNT_LIMIT);
}

static inline tyd_duration buff_remaining(const struct buff *self, tyd_time now) {
    tyd_time end = buff_last_end(self);
    return end == TYD_FOREVER ? TYD_FOREVER : MAX(end - now, 0);
}

static inline tyd_buff buff_view(const tyd_ctx *ctx, const struct buff *self) {
    return (tyd_buff){.name = self->kind->text,
                      .id = self->id,
                      .source = self->source,
                      .amount = self->amount,
                      .shield = buff_shield(self),
                      .remaining = buff_remaining(self, tyd_now(ctx)),
                      .stacks = self->stacks};
}
