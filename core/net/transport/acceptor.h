/* Accepts connections on one core, and deals each to the core that has the fewest. */
#pragma once

#include "net/transport/admission.h"

/* A new connection is dealt as a KIND_ADOPT with no body, whose `opcode` is its listener's index,
 * and whose `handler` says whether its slot is spare. */
struct acceptor {
    struct shard *shard;
    struct admission *admission;
    tyd_time resume_at;  /* TYD_FOREVER unless accepting is paused */
    log_ration refusals; /* apart, so that a flood of them hides no other warning */
    size_t open_count;   /* 0 on the other cores, and once they are closed */
    struct socket sockets[TYD_LISTENERS_MAX];
    uint64_t dealt[TYD_CORES_MAX];
};

void acceptor_init(struct acceptor *acceptor, struct shard *shard, struct admission *admission);

/* Takes over the listeners' files, and starts accepting. */
void acceptor_open(struct acceptor *acceptor);
void acceptor_close(struct acceptor *acceptor);

/* The reactor's `accepted` event. */
void acceptor_take(struct acceptor *acceptor, const struct socket *listener, int fd);

void acceptor_resume_if_due(struct acceptor *acceptor);
