/* What a unit starts from: its save, and what its definition puts over that. */
#pragma once

#include <tickyard/body.h>

#include "unit/unit.h"

/* As tyd_unit_save. */
void unit_write(const tyd_ctx *ctx, const tyd_unit *self, bool is_passage, tyd_writer *writer);

/* TYD_INVALID, TYD_UNSUPPORTED, TYD_LIMIT. */
tyd_status unit_init_check(tyd_ctx *ctx, const tyd_unit_def *def);

/* For a definition that has passed that. Its stats go over the defaults. */
void unit_init_write(const tyd_unit_def *def, const tyd_stat *defaults, size_t default_count,
                     bool is_passage, tyd_writer *writer);

/* What is left to restore once a unit has its stats. */
typedef struct {
    tyd_reader buffs; /* empty without a save */
    int64_t saved_at;
    int64_t hp;
    bool is_passage;
    bool has_cooldowns; /* after those */
} unit_init_rest;

/* These bring a zeroed unit to life from what unit_init_write wrote. Stop it even if the first
 * fails. */
tyd_status unit_start(tyd_ctx *ctx, tyd_unit *self, tyd_reader *init, unit_init_rest *rest);
void unit_restore_buffs(tyd_ctx *ctx, tyd_unit *self, unit_init_rest *rest);

/* Once its buffs have left. */
void unit_stop(tyd_unit *self);

tyd_handler_fn unit_on_save;
