/* Nudges monsters. */
#include "ai/monster.h"

#include <tickyard/timer.h>

#define RETRY_DELAY TYD_MS(10)

/* A timer gets through any mailbox, so the running actor tries again from one of its own. */
void monster_nudge_later(tyd_ctx *ctx, struct monster *self) {
    if (tyd_now(ctx) < self->retry_at) return;
    tyd_timer_def def = {.after = RETRY_DELAY,
                         .opcode = OP_RETRY_NUDGE,
                         .body = TYD_BODY(monster_unit(self)->id),
                         .label = "ai retry"};
    if (tyd_timer_start(ctx, &def, NULL) == TYD_OK) self->retry_at = tyd_now(ctx) + RETRY_DELAY;
}

void monster_nudge(tyd_ctx *ctx, struct monster *self) {
    if (self->is_nudged) return;
    self->is_nudged = tyd_send(ctx, monster_unit(self)->id, OP_NUDGE, TYD_NO_BODY) == TYD_OK;
    if (!self->is_nudged) monster_nudge_later(ctx, self);
}
