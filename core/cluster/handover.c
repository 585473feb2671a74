/* Opens and closes buckets. */
#include "cluster/handover.h"

#include "cluster/buckets.h"
#include "cluster/peers.h"
#include "lifecycle/spawn.h"
#include "lifecycle/stop.h"
#include "persist/idle.h"
#include "persist/pause.h"

/* Their messages wait meanwhile, and their actors all stop and load again. */
enum { CLOSING_MAX = 32 };

#define LOOK_DELAY TYD_MS(2)

/* An actor that is stopping may need one that may not start, so what waits is let in now and then.
 */
#define FIRST_LET_IN TYD_MS(50)

/* For an actor's open requests to end. */
#define REQUEST_PATIENCE TYD_SEC(1)

/* NULL unless the core can run it. */
static const struct actor_type *type_of(const struct shard *shard, const struct service *service) {
    const struct actor_type *type = catalog_find_type(shard->catalog, service->name);
    return type && type_roams(shard->shared, type) &&
                   !module_is_on_probation(shard->catalog, type->module)
               ? type
               : NULL;
}

/* One that is running here gives it up as it is told to stop. */
static void drop_name_if_retired(struct shard *shard, const struct service *service) {
    if (catalog_find_type(shard->catalog, service->name) || actor_find(shard, service->id)) return;
    actor_name name;
    name_from_text(&name, service->name);
    names_give_up(&shard->shared->names, &name, service->id);
}

static bool is_service_current(const struct shard *shard, uint32_t index) {
    const struct border *self = shard->border;
    const struct actor_type *type = type_of(shard, service_of_bucket(self->cluster, index));
    return type && type->parts->generation == self->buckets[index].generation;
}

static void start_service(struct shard *shard, const struct service *service) {
    const struct actor_type *type = type_of(shard, service);
    shard->border->buckets[service->bucket].generation =
        type ? type->parts->generation : UINT32_MAX;
    if (!type) return;
    actor_name name;
    name_from_text(&name, type->name);
    tyd_status status = actor_revive(shard, type, service->id, &name, &(struct actor *){NULL});
    if (status != TYD_OK)
        shard_log(shard, TYD_LOG_ERROR, type->module, "can't start the service \"%s\": %s",
                  type->name, tyd_status_text(status));
}

static void open_bucket(struct shard *shard, uint32_t index) {
    struct border *self = shard->border;
    self->buckets[index].state = BUCKET_SERVED;
    if (index >= KEY_BUCKETS) {
        start_service(shard, service_of_bucket(self->cluster, index));
        return;
    }
    self->tenure.buckets[index].epoch = self->buckets[index].epoch;
    self->tenure.wants_scan = shard->records->shared->has_types;
    shard->records->durable_scan.scan_at = DO_NOT_WAIT;
    counter_add(&shard->metrics.buckets, 1);
}

static void follow(struct shard *shard, uint32_t index) {
    struct border *self = shard->border;
    struct bucket *bucket = &self->buckets[index];
    const uint32_t owner = self->view.owners[index];
    bool has_moved = self->view.epochs[index] > bucket->epoch;
    if (has_moved && bucket->state == BUCKET_AWAY) buckets_flush(shard, index);
    if (has_moved && bucket->state >= BUCKET_SERVED) {
        CHECK(bucket->state == BUCKET_CLOSED); /* only its owner gives a live node's away */
        bucket->state = BUCKET_UNPLACED;
    }
    if (bucket->state == BUCKET_FLUSHING && !cluster_peer(self->cluster, bucket->node))
        bucket->state = BUCKET_UNPLACED;
    if (has_moved && bucket->state == BUCKET_UNPLACED && owner) {
        bucket->epoch = self->view.epochs[index];
        bucket->node = (uint16_t)owner;
        bucket->is_used = false;
        bucket->state = BUCKET_AWAY;
        if (owner == shard->shared->node) open_bucket(shard, index);
    }
    if (bucket->state != BUCKET_CLOSING) buckets_release(shard, index);
}

static void plan_closing(struct shard *shard, uint32_t index, const candidates *active) {
    struct border *self = shard->border;
    struct bucket *bucket = &self->buckets[index];
    if (bucket->state != BUCKET_SERVED) return;
    const uint32_t own = shard->shared->node;
    list_remove(&bucket->in_closing);
    bool stays = index < KEY_BUCKETS ? candidates_choose(active, index) == own
                                     : self->view.members[own].state != TYD_NODE_DRAINING &&
                                           is_service_current(shard, index);
    if (!stays && active->count > 0) list_append(&self->to_close, &bucket->in_closing);
}

void handover_follow(struct shard *shard, uint32_t index) {
    follow(shard, index);
    if (shard->border->buckets[index].state != BUCKET_SERVED) return;
    candidates active;
    view_list_active(&shard->border->view, &active);
    plan_closing(shard, index, &active);
}

void handover_follow_view(struct shard *shard) {
    const struct border *self = shard->border;
    candidates active;
    view_list_active(&self->view, &active);
    for (uint32_t index = 0; index < KEY_BUCKETS + self->view.service_count; index++) {
        if (bucket_core(self->cluster, index) != shard->core) continue;
        follow(shard, index);
        plan_closing(shard, index, &active);
    }
}

void handover_follow_catalog(struct shard *shard) {
    struct cluster *cluster = shard->border->cluster;
    for (size_t i = 0; i < cluster->service_count; i++) {
        struct service *each = &cluster->services[i];
        if (!id_is_here(shard, each->id) || each->bucket == NO_BUCKET) continue;
        drop_name_if_retired(shard, each);
        bool is_wanted = type_of(shard, each) != NULL;
        if (atomic_exchange(&each->is_wanted, is_wanted) != is_wanted)
            errand_rouse(&cluster->membership);
        handover_follow(shard, each->bucket);
    }
    /* Mail that no node had a type for is found only under a later view. */
    if (shard->catalog->has_new_takers && shard->core == 0) cluster_want_new_era(cluster);
}

/* It handles what it has first. One whose handler never returns is told to unwind. */
static void send_off(struct shard *shard, struct actor *actor, tyd_duration waited) {
    struct actor_extras *extras = actor_extras(shard, actor);
    if (actor->flags & ACTOR_ENDING && !extras->restart_state) return;
    if (extras->is_moving) {
        if (waited >= MIN(shard_limits(shard)->request_timeout, shard_limits(shard)->lease) &&
            !(actor->flags & ACTOR_ENDING))
            actor_stop(shard, actor);
        return;
    }
    if (waited < REQUEST_PATIENCE && actor_has_open_requests(shard, actor)) return;
    extras->is_moving = true;
    actor_retire(shard, actor, shard_now(shard) - waited + REQUEST_PATIENCE);
    if (!extras->record) return;
    if (idle_would_be_missed(shard, extras->record)) record_nudge(shard, actor);
}

/* Returns whether it has any actors left. */
static bool send_all_off(struct shard *shard, uint32_t index) {
    struct border *self = shard->border;
    tyd_duration waited = shard_now(shard) - self->buckets[index].closing_since;
    if (index >= KEY_BUCKETS) {
        struct actor *service = actor_find(shard, service_of_bucket(self->cluster, index)->id);
        if (service) send_off(shard, service, waited);
        return service != NULL;
    }
    list *records = &self->tenure.buckets[index].records;
    LIST_FOR_EACH (each, records, struct record, in_bucket) send_off(shard, each->actor, waited);
    return !list_is_empty(records);
}

static void close_bucket(struct shard *shard, uint32_t index) {
    struct border *self = shard->border;
    struct bucket *bucket = &self->buckets[index];
    bucket->state = BUCKET_CLOSED;
    list_remove(&bucket->in_closing);
    if (index < KEY_BUCKETS) self->tenure.buckets[index].epoch = 0;
    counter_subtract(&shard->metrics.buckets, index < KEY_BUCKETS);
    bucket->closing_since = TYD_FOREVER;
    list_append(&self->closed, &bucket->in_closing);
}

/* What its actors send from their next node must not overtake what they have sent from this one.
 * That is on the links by the step after the closing. */
static void give_up_closed(struct shard *shard) {
    struct border *self = shard->border;
    LIST_FOR_EACH (each, &self->closed, struct bucket, in_closing) {
        each->closing_since = MIN(each->closing_since, shard_now(shard));
        if (!peers_have_confirmed(self->cluster, each->closing_since)) continue;
        list_remove(&each->in_closing);
        atomic_store(&self->cluster->closed[each - self->buckets], each->epoch);
        errand_rouse(&self->cluster->membership);
    }
}

static void let_in_if_due(struct shard *shard, uint32_t index) {
    struct border *self = shard->border;
    struct bucket *bucket = &self->buckets[index];
    if (shard_now(shard) < bucket->let_in_at) return;
    bucket->let_in_at = shard_now(shard) + (shard_now(shard) - bucket->closing_since) / 2;
    self->is_letting_in = true;
    buckets_release(shard, index);
    self->is_letting_in = false;
}

/* Returns whether it is closed. */
static bool go_on_closing(struct shard *shard, struct bucket *bucket) {
    uint32_t index = (uint32_t)(bucket - shard->border->buckets);
    bool has_actors = send_all_off(shard, index);
    (has_actors ? let_in_if_due : close_bucket)(shard, index);
    return !has_actors;
}

void handover_serve(struct shard *shard) {
    struct border *self = shard->border;
    if (handover_deadline(shard) > shard_now(shard)) return;
    self->closing_at = shard_now(shard) + LOOK_DELAY;
    give_up_closed(shard);
    LIST_FOR_EACH (each, &self->closing, struct bucket, in_closing) go_on_closing(shard, each);
    size_t count = list_length(&self->closing);
    for (struct bucket *next;
         count < CLOSING_MAX && (next = LIST_FIRST(&self->to_close, struct bucket, in_closing));) {
        list_remove(&next->in_closing);
        list_append(&self->closing, &next->in_closing);
        next->state = BUCKET_CLOSING;
        next->closing_since = shard_now(shard);
        next->let_in_at = shard_now(shard) + FIRST_LET_IN;
        count += !go_on_closing(shard, next);
    }
}

tyd_time handover_deadline(const struct shard *shard) {
    const struct border *self = shard->border;
    bool has_work = !list_is_empty(&self->closing) || !list_is_empty(&self->to_close) ||
                    !list_is_empty(&self->closed);
    return has_work && shard->phase == PHASE_RUNNING && !shard->is_suspended ? self->closing_at
                                                                             : TYD_FOREVER;
}
