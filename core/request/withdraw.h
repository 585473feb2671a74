/* Takes back what a wait has sent, once that wait is over or cancelled. */
#pragma once

#include "scheduler/shard.h"

/* Takes a KIND_WITHDRAW. What is already in the mailbox comes back only if the order wants an
 * answer, or its opcode is KIND_INNER_CALL, which would only be undone. */
tyd_status withdraw_receive(struct shard *shard, struct actor *actor, struct envelope *order);
