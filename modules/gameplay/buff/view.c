/* Works out what a buff amounts to. */
#include "buff/view.h"

#include "common/check.h"

tyd_time buff_last_end(const struct buff *self) {
    return self->extras && buff_expires_each(self) && self->stacks
               ? self->extras->ends[self->stacks - 1]
               : self->end;
}

int64_t buff_total(const struct buff *self) {
    return MAX(MIN(self->amount * self->stacks, TYD_AMOUNT_LIMIT), -TYD_AMOUNT_LIMIT);
}

tyd_duration buff_remaining(const struct buff *self, tyd_time now) {
    tyd_time end = buff_last_end(self);
    return end == TYD_FOREVER ? TYD_FOREVER : MAX(end - now, 0);
}

tyd_buff buff_view(const tyd_ctx *ctx, const struct buff *self) {
    return (tyd_buff){.name = self->kind->text,
                      .id = self->id,
                      .source = self->source,
                      .amount = self->amount,
                      .shield = buff_shield(self),
                      .remaining = buff_remaining(self, tyd_now(ctx)),
                      .stacks = self->stacks};
}
