/* A unit's cooldowns. Each is only a time, with no timer. */
#pragma once

#include <tickyard/body.h>

#include "unit/caster.h"

/* When it may next use the skill, which may be in the past. That is also once it has room for the
 * skill's cooldowns. */
tyd_time cooldowns_end(const tyd_ctx *ctx, const tyd_unit *unit, const tyd_skill_row *row);

/* For a unit with a caster. One of no length is none. */
void cooldown_start(tyd_ctx *ctx, tyd_unit *unit, const char *name, tyd_duration length);

size_t cooldowns_running(const tyd_ctx *ctx, const tyd_unit *unit);
void cooldowns_write(const tyd_ctx *ctx, const tyd_unit *unit, tyd_writer *writer);

/* With no unit, it only checks what it reads. */
void cooldowns_read(tyd_ctx *ctx, tyd_unit *unit, tyd_reader *reader, tyd_duration elapsed);
