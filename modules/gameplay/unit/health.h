/* A unit's hp: damage, healing, death and revival. */
#pragma once

#include "unit/unit.h"

extern const struct bearer_ops unit_bearer;

/* These go between buffs_open and buffs_close. */
void unit_damage(tyd_ctx *ctx, tyd_unit *self, tyd_damage damage);
void unit_heal(tyd_ctx *ctx, tyd_unit *self, int64_t amount, tyd_actor source);
void unit_revive(tyd_ctx *ctx, tyd_unit *self, int64_t hp);
