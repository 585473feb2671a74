/* What can be read off one buff. */
#pragma once

#include "buff/buffs.h"

static inline bool buff_is_live(const struct buff *self) {
    return self->stacks > 0;
}

static inline int64_t buff_shield(const struct buff *self) {
    return self->extras ? self->extras->shield : 0;
}

static inline bool buff_expires_each(const struct buff *self) {
    return self->kind->rules.expiry == EXPIRE_EACH;
}

/* Of its last stack. */
tyd_time buff_last_end(const struct buff *self);

/* Its amount, over all its stacks. */
int64_t buff_total(const struct buff *self);

tyd_duration buff_remaining(const struct buff *self, tyd_time now);
tyd_buff buff_view(const tyd_ctx *ctx, const struct buff *self);
