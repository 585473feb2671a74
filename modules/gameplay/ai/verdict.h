/* Whether a monster would follow a rule now, and if not, why. One judgement serves both to act and
 * to explain, so the two can't differ. It changes nothing. From any actor of the core. */
#pragma once

#include "ai/script.h"

typedef struct {
    tyd_skill_def use; /* if it holds, and has one */
    char *why;         /* optional: for why it does not */
    size_t room;
} verdict;

/* For a monster with a script, and the index of one of its rules. */
bool verdict_reach(tyd_ctx *ctx, const struct monster *monster, size_t index, verdict *out);
