/* Makes a monster as it was born. In its own handlers. */
#pragma once

#include "ai/monster.h"

/* It may have some still, from a save or an earlier life. One at full health stays so. */
void reset_give_born_buffs(tyd_ctx *ctx, struct monster *self);

/* Ends the buffs of a fight, and forgets its diminishing returns. */
void reset_shed_fight(tyd_ctx *ctx, struct monster *self);

/* At the end of its way home. */
void reset_recover(tyd_ctx *ctx, struct monster *self);
