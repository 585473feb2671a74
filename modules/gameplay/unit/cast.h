/* The ways that a cast ends before its time. */
#pragma once

#include "unit/caster.h"

/* Why the unit's own state forbids the skill, or TYD_SKILL_OK. */
tyd_skill_reason cast_hindrance(const tyd_unit *unit, const tyd_skill_row *row);

/* Publishes one of the skills' events, with this name. */
void cast_announce(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_unit_event news);

/* Takes the cast from a unit that has one. The caller then holds its table. */
struct cast cast_take(tyd_ctx *ctx, tyd_unit *unit);

/* Ends its cast, if it has one, and says why. With TYD_SKILL_CANCELLED, from any actor here. */
void cast_interrupt(tyd_ctx *ctx, tyd_unit *unit, tyd_skill_reason why, tyd_actor by);

/* For a unit with a caster: after a change of its stats or tags, or a revival; and after damage. */
void cast_review(tyd_ctx *ctx, tyd_unit *unit);
void cast_suffer(tyd_ctx *ctx, tyd_unit *unit, tyd_actor attacker);
