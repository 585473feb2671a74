/* The view is all that nodes must agree on: who is a member, and who has each bucket. The database
 * keeps it, and changes it only from one version to the next. */
#pragma once

#include <tickyard/body.h>
#include <tickyard/cluster.h>

#include "base/id.h"
#include "message/names.h"

/* Raise it with any change to what nodes store here or send each other. */
enum { CLUSTER_PROTOCOL = 1 };

/* After the buckets of keys, each service has one to itself. */
enum { SERVICES_MAX = 256, BUCKETS = TYD_BUCKETS + SERVICES_MAX, NO_BUCKET = UINT16_MAX };

struct member {
    uint64_t run; /* the version that admitted it, or 0 for none */
    tyd_duration lease;
    tyd_node_state state;
};

struct view {
    uint64_t version;
    uint32_t protocol;
    char release[16]; /* of a node that has that protocol */
    uint64_t world;
    tyd_wall_time founded_at;
    uint64_t era; /* the version at which messages may last have been lost */
    uint32_t last_node;
    struct member members[NODES];
    uint32_t service_count;
    actor_name services[SERVICES_MAX];
    uint16_t owners[BUCKETS]; /* or 0 */
    uint64_t epochs[BUCKETS]; /* the version at which each last changed hands */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_MEMBER(node, view)               \
    for (uint32_t node = 1; node < NODES; node++) \
        if ((view)->members[node].run)
/* NOLINTEND(bugprone-macro-parentheses) */

/* No bytes are an empty view. Of another protocol's it reads no more than the members. False if it
 * is damaged. */
bool view_read(struct view *self, uint64_t version, tyd_bytes bytes);
void view_write(const struct view *self, tyd_writer *writer);

/* The active nodes, for choosing among them. */
typedef struct {
    uint32_t count;
    uint16_t nodes[NODES];
    uint64_t seeds[NODES];
} candidates;

void view_list_active(const struct view *self, candidates *active);

/* The node that a bucket of keys belongs with, or 0. One that comes or goes moves only its share.
 */
uint32_t candidates_choose(const candidates *active, uint32_t bucket);

/* These change a view that has its new version already. */
void view_assign(struct view *self, uint32_t bucket, uint32_t node);
void view_remove(struct view *self, uint32_t node);

/* The new member's number, or 0 if there is no room. Numbers are used in turn. */
uint32_t view_admit(struct view *self, tyd_duration lease);

/* The bucket of a service, which is added if need be. NO_BUCKET if there is no room. */
uint32_t view_service(struct view *self, const char *name);
