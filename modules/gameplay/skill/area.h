/* Whom a skill affects. From any actor of the core. */
#pragma once

#include "skill/judge.h"

typedef struct {
    tyd_actor id;
    double gap; /* from the centre, squared */
    bool is_monster;
} victim;

typedef struct {
    size_t count;
    victim items[TYD_SKILL_TARGETS_MAX]; /* the target, and then the nearest first */
} victims;

/* For an aim that has been judged. */
void area_gather(tyd_ctx *ctx, const tyd_unit *caster, const skill_row *skill, skill_aim aim,
                 victims *found);
