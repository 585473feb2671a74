/* Accepts connections on one core, and deals each to the core that has the fewest. */
#pragma once

#include "net/transport/admission.h"

struct acceptor {
    struct shard *shard;
    struct admission *admission;
    int listener;        /* -1 if this core has none */
    tyd_time resume_at;  /* TYD_FOREVER unless accepting is paused */
    log_ration refusals; /* apart, so that a flood of them hides no other warning */
    uint64_t dealt[TYD_CORES_MAX];
};

void acceptor_init(struct acceptor *acceptor, struct shard *shard, struct admission *admission);

/* Takes over a listener, and starts accepting. */
void acceptor_open(struct acceptor *acceptor, int listener);
void acceptor_close(struct acceptor *acceptor);

/* The reactor's `accepted` event. */
void acceptor_take(struct acceptor *acceptor, int fd);

void acceptor_resume_if_due(struct acceptor *acceptor);
