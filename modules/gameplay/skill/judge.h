/* Whether a unit may use a skill. Nothing here changes anything. From any actor of the core. */
#pragma once

#include "skill/row.h"
#include "unit/caster.h"
#include "zone/state.h"

/* What a use is aimed at, once it has been judged. */
typedef struct {
    const tyd_unit *target; /* or NULL: it is at a point, or round the caster */
    tyd_point at;
} skill_aim;

/* NULL if the table has no such row. */
const skill_row *skill_find(tyd_ctx *ctx, const char *name);

/* Whether the other is alive, in the caster's zone, and a foe or a friend as the skill needs. */
bool skill_suits(const tyd_skill_row *row, const tyd_unit *caster, const tyd_unit *other);

/* All that tyd_skill_check does. `row` may be NULL. */
tyd_skill_reason skill_judge(tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row,
                             const tyd_skill_def *def, skill_aim *aim);

/* The part of that which does not depend on the aim. */
tyd_skill_reason skill_judge_readiness(tyd_ctx *ctx, const tyd_unit *unit,
                                       const tyd_skill_row *row);

/* Whether a cast that is due may land. */
tyd_skill_reason skill_judge_landing(tyd_ctx *ctx, const tyd_unit *unit, const struct cast *cast,
                                     skill_aim *aim);
