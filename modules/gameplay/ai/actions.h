/* Doing: a monster's actor carries out its brain's commands, as far as they still make sense. */
#pragma once

#include "ai/decide.h"

void actions_carry_out(tyd_ctx *ctx, struct monster *self, const commands *given);

/* Puts it in one of the standard states at once. */
void actions_force_state(tyd_ctx *ctx, struct monster *self, size_t state);

/* It may have some still, from a save or an earlier life. One at full health stays so. */
void actions_give_born_buffs(tyd_ctx *ctx, struct monster *self);

/* Puts back its cast, cooldowns, pools, rules and phase, and dismisses its adds. */
void actions_reset_skills(tyd_ctx *ctx, struct monster *self);

/* The same, after ending the buffs of a fight and forgetting its diminishing returns. */
void actions_shed_fight(tyd_ctx *ctx, struct monster *self);
