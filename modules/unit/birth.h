/* What a unit starts from: its save, and what its definition puts over that. */
#pragma once

#include <tickyard/body.h>

#include "unit/unit.h"

/* As tyd_unit_save. */
void unit_write(const tyd_ctx *ctx, const tyd_unit *self, bool is_passage, tyd_writer *writer);

/* TYD_INVALID, TYD_UNSUPPORTED, TYD_LIMIT. */
tyd_status birth_check(tyd_ctx *ctx, const tyd_unit_def *def);

/* For a definition that has passed that. */
void birth_write(const tyd_unit_def *def, bool is_passage, tyd_writer *writer);

/* Brings a zeroed unit to life from what birth_write wrote. Stop it even if this fails. */
tyd_status unit_start(tyd_ctx *ctx, tyd_unit *self, tyd_reader *birth);
void unit_stop(tyd_ctx *ctx, tyd_unit *self);

tyd_handler_fn unit_on_save;
