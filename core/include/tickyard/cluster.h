/* A runtime that is given `nats` is a node of the cluster of all that have its store. Game code
 * needs none of this: ids, keys, names, topics and groups work across nodes as across cores. */
#ifndef TICKYARD_CLUSTER_H
#define TICKYARD_CLUSTER_H

#include <tickyard/runtime.h>

/* Each run of a node has a number, from 1 to this. A server that is no node has 0. */
#define TYD_NODES_MAX 511

/* Keys are given to nodes in so many buckets. */
#define TYD_BUCKETS 4096

/* The node that this code runs on, and the one that has made an id. The second is for any thread.
 */
TYD_API uint32_t tyd_node_number(const tyd_ctx *ctx);
TYD_API uint32_t tyd_actor_node(tyd_actor actor);

typedef enum tyd_node_state {
    TYD_NODE_STARTING = 1,
    TYD_NODE_ACTIVE,
    TYD_NODE_DRAINING,
} tyd_node_state;

/* What a node says of itself, twice a second by default. */
typedef struct tyd_node_report {
    char name[64];
    char address[272]; /* that clients reach it by */
    char release[16];
    char builds[448]; /* each module's name and build, as in "bank 3f2a9c81d0e4, echo 77b1…" */
    uint32_t cores;
    uint32_t busy_permille; /* of those */
    uint64_t actors;
    uint64_t clients;
    uint64_t mail_bytes;     /* that may be in its mailboxes, or on their way from it */
    uint32_t unreachable;    /* other nodes that its links do not get through to */
    tyd_duration linked_for; /* since NATS last failed it, or 0 while it does */
} tyd_node_report;

typedef struct tyd_node_info {
    uint32_t number;
    tyd_node_state state;
    tyd_node_report report;
    tyd_duration lease_age; /* as this node last saw it, or at most, if it can't look */
    uint32_t buckets;
    char services[256]; /* that it runs for the cluster, with commas between */

    /* This node's link to it. */
    bool is_reachable;
    uint64_t backlog_bytes;
    uint64_t bytes_sent;
    uint64_t bytes_resent;
    uint64_t bytes_received;
} tyd_node_info;

/* Lists the nodes by number, from index 0. TYD_NOT_FOUND past the last, TYD_INVALID. Any thread. */
TYD_API tyd_status tyd_node_read(tyd_runtime *runtime, size_t index, tyd_node_info *info);

typedef struct tyd_cluster_info {
    uint32_t node; /* this one's number */
    char name[64];
    tyd_node_state state;
    /* Its lease has run out, so it runs no game code, until the database is back. */
    bool is_suspended;
    /* The others have gone on without it, for good. Destroy the runtime, and make another. */
    bool is_expelled;
    tyd_error database_fault; /* "" while all is well, as is the next */
    tyd_error nats_fault;
} tyd_cluster_info;

/* TYD_NOT_FOUND unless the runtime is a node that has been prepared, TYD_INVALID. Any thread. */
TYD_API tyd_status tyd_cluster_read(tyd_runtime *runtime, tyd_cluster_info *info);

/* Hands this node's keys, services and clients to the others, for good, and returns once they have
 * them. tyd_runtime_stop does this first. Any thread but the runtime's own.
 *
 * TYD_REFUSED if no other node is active, which changes nothing. TYD_NOT_FOUND unless it is a node,
 * TYD_STOPPED unless running, TYD_UNAVAILABLE, TYD_TIMEOUT if `shutdown_timeout` passes with no
 * progress. */
TYD_API tyd_status tyd_cluster_drain(tyd_runtime *runtime, tyd_error *error);

#endif
