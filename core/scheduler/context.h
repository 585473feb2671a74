/* What game code runs in. A core has one of these, and so has each fiber. */
#pragma once

#include <tickyard/message.h>

struct tyd_ctx {
    struct shard *shard;
    struct actor *actor;          /* NULL in a module's hook */
    uint64_t self;                /* its id, or 0 */
    struct handler *handler;      /* what is running, or ran last */
    const tyd_msg *msg;           /* the latest given to a handler; only to compare */
    struct envelope *request;     /* the message being handled, if its sender wants an answer */
    struct fiber *fiber;          /* NULL on the core's own stack */
    const struct envelope *start; /* while the start hooks run */
    bool is_answered;             /* or kept */
};
