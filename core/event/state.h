/* Who subscribes to what: each core's own table, and the counts that all of them share. */
#pragma once

#include "message/subscriber_table.h"
#include "scheduler/shard.h"

struct audiences {
    _Atomic uint32_t by_event[OPCODES]; /* over all cores */
    _Atomic uint32_t by_topic[];        /* see fanout.h */
};

struct events {
    struct subscriber_table subscribers;
    struct audiences *audiences;
};
