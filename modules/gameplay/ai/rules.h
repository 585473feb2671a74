/* Following rules. These run in the monster's own handlers, by its own alarm, so that its drive
 * makes no difference to them. */
#pragma once

#include "ai/script.h"

/* For a monster with a script and a target: follows each rule that holds, the first one first. */
void rules_follow(tyd_ctx *ctx, struct monster *monster);

/* When to do that again, at the latest. */
tyd_time rules_next_look(const tyd_ctx *ctx, const struct monster *monster);

/* These two are for any monster. The first is for a death: its adds go, and it keeps its phase. */
void rules_end_fight(tyd_ctx *ctx, struct monster *monster);

/* The same, and its first phase begins. */
void rules_start_over(tyd_ctx *ctx, struct monster *monster);
