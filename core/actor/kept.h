/* Requests that an actor will answer later. */
#pragma once

#include "actor/shard.h"

/* A registry's item. */
struct kept_request {
    alignas(16) uint32_t generation;
    uint32_t index;
    uint32_t keeper;         /* its slot in the roster, or 0 if only the runtime may answer */
    list link;               /* among the keeper's */
    struct envelope *answer; /* addressed already, so that it can always be sent */
};

/* Keeps a request in one of an actor's lists. TYD_LIMIT, TYD_NO_MEMORY. */
tyd_status kept_add(struct shard *shard, list *all, const struct envelope *request,
                    struct kept_request **added);

/* Frees the record, and returns its answer. */
struct envelope *kept_remove(struct shard *shard, struct kept_request *kept);

void kept_answer(struct shard *shard, struct kept_request *kept, tyd_status status);
