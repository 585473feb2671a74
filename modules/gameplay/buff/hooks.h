/* Calls the hooks of the effects that a buff's row names. */
#pragma once

#include "buff/buffs.h"

typedef enum { HOOK_APPLY, HOOK_RESTORE, HOOK_TICK, HOOK_DAMAGE, HOOK_END } hook_kind;

/* For as long as the buff stays live. `damage` is for HOOK_DAMAGE. */
void hooks_run(tyd_ctx *ctx, struct buffs *all, size_t index, hook_kind hook, tyd_damage *damage);

void hooks_run_end(tyd_ctx *ctx, struct buff_core *core, const struct kind *kind,
                   const tyd_buff *last);
