/* Adds: the monsters that a rule calls. They last no longer than their master's fight. */
#pragma once

#include "ai/script.h"

/* How long a dead one lies there. */
#define ADD_CORPSE_TIME TYD_SEC(3)

/* Those that are alive, or about to start. From any actor of the core. */
size_t adds_living(const tyd_ctx *ctx, const struct script *script);

/* These two are for a monster with a script. The first calls as many as there is room for. */
void adds_call(tyd_ctx *ctx, struct monster *master, const deed *call);
void adds_dismiss(tyd_ctx *ctx, struct monster *master);

/* NULL unless it is an add, whose master is still there. */
struct monster *add_master(const tyd_ctx *ctx, const struct monster *add);

/* If so, it must stop at its next nudge. */
static inline bool add_is_dismissed(const tyd_ctx *ctx, const struct monster *self) {
    return script_of(self) && script_of(self)->master.bits && !add_master(ctx, self);
}

/* For OP_ADOPT, whose sender is the master. */
tyd_handler_fn add_on_adopt;
