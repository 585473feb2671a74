/* Whom a rule's skill is for. Nothing here changes anything. From any actor of the core. */
#pragma once

#include "ai/script.h"
#include "skill/row.h"

/* The living monster within `range` that has the least share of its hp, or NULL. With a skill, only
 * one that it could be used on, and the monster itself counts. */
const tyd_unit *aim_weakest_friend(tyd_ctx *ctx, const struct monster *monster, double range,
                                   const tyd_skill_row *skill);

/* The foe or friend that a rule means, for a monster that has a target. Where it has a choice,
 * that is among those that the skill could be used on; failing those, its target or itself. */
const tyd_unit *aim_choose(tyd_ctx *ctx, const struct monster *monster, const tyd_skill_row *skill,
                           deed_aim wanted);
