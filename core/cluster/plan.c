/* Drafts the next view. */
#include "cluster/plan.h"

#include <stdio.h>

#include "cluster/peers.h"
#include "common/error.h"

/* After the database has been away, all leases are old, and each node gets time to renew its own.
 */
static bool is_dead(const struct cluster *self, uint32_t node) {
    const struct member *member = &self->draft.members[node];
    const struct standing *standing = &self->standings[node];
    if (member->run > self->standings_version) return false;
    if (!self->has_lease[node]) return true;
    return standing->age >= member->lease && self->connected_since != TYD_FOREVER &&
           cluster_now(self) - self->connected_since >= member->lease;
}

/* The database refuses this unless it is dead. */
static void remove_member(struct view *draft, uint32_t node, view_change *change,
                          uint64_t *removed) {
    change->removed = removed;
    removed[change->removed_count++] = draft->members[node].run;
    change->least_age = MAX(change->least_age, draft->members[node].lease);
    view_remove(draft, node);
}

/* It takes no keys before its modules have started, it has every node's names, and every node knows
 * of it. */
static bool follow_own_state(struct cluster *self) {
    struct member *own = &self->draft.members[self->shared->node];
    tyd_node_state was = own->state;
    if (atomic_load(&self->is_draining)) {
        own->state = TYD_NODE_DRAINING;
    } else if (was == TYD_NODE_STARTING && peers_have_greeted(self) &&
               atomic_load(&self->cores_serving) == self->shared->core_count) {
        own->state = TYD_NODE_ACTIVE;
    }
    return own->state != was;
}

/* A service stays where it is until that node goes, since it loses its state when it moves. */
static uint32_t next_owner(const struct cluster *self, const candidates *active, uint32_t bucket) {
    if (bucket < KEY_BUCKETS) return candidates_choose(active, bucket);
    uint32_t own = self->shared->node;
    const struct service *service = service_of_bucket(self, bucket);
    bool takes_it =
        self->draft.members[own].state == TYD_NODE_ACTIVE && service && service->is_wanted;
    return takes_it ? own : 0;
}

static bool place_buckets(struct cluster *self) {
    struct view *draft = &self->draft;
    candidates active;
    view_list_active(draft, &active);
    bool has_changed = false;
    for (uint32_t bucket = 0; bucket < KEY_BUCKETS + draft->service_count; bucket++) {
        bool is_closed = draft->owners[bucket] == self->shared->node &&
                         atomic_load(&self->closed[bucket]) == draft->epochs[bucket];
        if (draft->owners[bucket] && !is_closed) continue;
        uint32_t next = next_owner(self, &active, bucket);
        if (!next && !is_closed) continue;
        view_assign(draft, bucket, next);
        has_changed = true;
    }
    return has_changed;
}

/* For those that a reload brings. Each has its bucket once a view with that is in force. */
static bool list_services(struct cluster *self) {
    const uint32_t listed = self->draft.service_count;
    for (size_t i = 0; i < self->service_count; i++) {
        struct service *each = &self->services[i];
        uint32_t bucket =
            each->bucket == NO_BUCKET ? view_service(&self->draft, each->name) : NO_BUCKET;
        if (bucket < KEY_BUCKETS + listed) each->bucket = (uint16_t)bucket;
    }
    return self->draft.service_count > listed;
}

static void begin(struct cluster *self, view_change *change, uint64_t version) {
    *change = (view_change){.expected = self->draft.version, .version = version};
    self->draft.version = version;
}

bool plan_upkeep(struct cluster *self, view_change *change, uint64_t *removed) {
    begin(self, change, self->draft.version + 1);
    FOR_EACH_MEMBER (node, &self->draft) {
        if (node != self->shared->node && is_dead(self, node))
            remove_member(&self->draft, node, change, removed);
    }
    bool has_changed = change->removed_count > 0;
    has_changed |= follow_own_state(self);
    has_changed |= list_services(self);
    has_changed |= place_buckets(self);
    if (self->owes_new_era) self->draft.era = self->draft.version;
    return has_changed || self->owes_new_era;
}

void plan_leaving(struct cluster *self, view_change *change) {
    begin(self, change, self->draft.version + 1);
    change->removed = &self->run;
    change->removed_count = 1;
    view_remove(&self->draft, self->shared->node);
    place_buckets(self);
}

tyd_status plan_joining(struct cluster *self, view_change *change, uint64_t *removed,
                        tyd_wall_time now, tyd_error *error) {
    struct view *draft = &self->draft;
    /* Mail that was stored before there was a cluster, or in another, must count as stale. */
    begin(self, change, MAX(draft->version, self->stored_version) + 1);
    change->admits = true;
    if (draft->protocol != CLUSTER_PROTOCOL) {
        FOR_EACH_MEMBER (node, draft) remove_member(draft, node, change, removed);
        draft->protocol = CLUSTER_PROTOCOL;
        snprintf(draft->release, sizeof draft->release, "%s", TYD_VERSION);
        draft->world = random_next(&self->random);
        draft->founded_at = now;
        draft->era = draft->version;
    }
    if (!(self->shared->node = view_admit(draft, cluster_lease(self))))
        return FAIL(error, TYD_LIMIT, "the cluster has %d nodes, which is the limit",
                    TYD_NODES_MAX);
    for (struct service *each = self->services; each < self->services + self->service_count;
         each++) {
        each->bucket = (uint16_t)view_service(draft, each->name);
        if (each->bucket == NO_BUCKET)
            return FAIL(error, TYD_LIMIT,
                        "the cluster has had %d services, so there is no room for \"%s\"",
                        SERVICES_MAX, each->name);
    }
    return TYD_OK;
}
