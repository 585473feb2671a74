/* The buffs' part of a unit's save. The manual gives the format. */
#pragma once

#include <tickyard/body.h>

#include "buff/buffs.h"

/* A passage from one zone to another is no absence: every buff goes along, with its source. */
void buffs_write(const tyd_ctx *ctx, const struct buffs *self, tyd_actor bearer, bool is_passage,
                 tyd_writer *writer);

/* Restores them, `elapsed` after they were written. With no `self`, it only checks what it reads.
 * A buff that can't be restored is logged and left out. */
void buffs_read(tyd_ctx *ctx, struct buffs *self, tyd_reader *reader, tyd_duration elapsed,
                bool is_passage);
