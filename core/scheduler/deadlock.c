/* Follows who waits for whom. A probe that meets a transaction follows the waits to other cores
 * too. Without one, a circle through more than one actor of other cores is left to its deadlines.
 */
#include "scheduler/deadlock.h"

#include <inttypes.h>

#include "scheduler/fiber_pool.h"

/* A probe can only go round and round in a circle that another is about to break. */
enum { HOPS_MAX = 1 << 16, ORDINARY_HOPS_MAX = 16 };

typedef struct {
    uint64_t from;
    uint64_t to;
    uint64_t token;
    enum { EDGE_WAIT, EDGE_INNER_CALL, EDGE_MEMBERSHIP } kind;
} edge;

typedef struct {
    edge first;
    edge last;
    edge victim; /* the blocked inner call whose transaction has the greatest id, if any */
    uint32_t hops;
    bool has_met_transaction;
} probe;

/* What the actor can't go on without. A member that is between calls needs its caller. */
static bool find_next(const struct shard *shard, const struct actor *actor, edge *next) {
    const struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) {
        *next = (edge){actor->id, fiber->wait.target, fiber->wait.token,
                       fiber->wait.kind == WAIT_FOR_MEMBER ? EDGE_INNER_CALL : EDGE_WAIT};
        return fiber->wait.is_blocked;
    }
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras || !extras->is_paused || !extras->joined_by) return false;
    *next = (edge){actor->id, extras->joined_by, extras->transaction, EDGE_MEMBERSHIP};
    return true;
}

/* Takes the probe through the actor that its last edge leads to. False if the waits end there. */
static bool pass(probe *self, const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    bool is_in_same = extras && extras->transaction == self->last.token;
    if (self->last.kind == EDGE_MEMBERSHIP && !is_in_same) return false; /* it has been decided */
    if (self->last.kind == EDGE_INNER_CALL) {
        if (is_in_same && extras->is_paused) return false; /* it has been answered */
        if (!is_in_same && self->last.token > self->victim.token) self->victim = self->last;
    }
    self->has_met_transaction |= self->last.kind != EDGE_WAIT;
    return ++self->hops <= (self->has_met_transaction ? HOPS_MAX : ORDINARY_HOPS_MAX) &&
           find_next(shard, actor, &self->last);
}

static void send_on(struct shard *shard, const probe *self) {
    struct envelope *envelope = envelope_with(shard, KIND_PROBE, self->last.to, 0, TYD_BODY(*self));
    if (envelope) link_send(&shard->rings, id_core(envelope->to), envelope);
}

static bool finds_circle(probe *self, struct shard *shard, const struct actor *actor) {
    while (actor && pass(self, shard, actor)) {
        if (self->last.to == self->first.from) {
            /* Without the last call, two probes of one circle could each cut the other's. */
            if (self->last.kind == EDGE_INNER_CALL && self->last.token > self->victim.token)
                self->victim = self->last;
            return self->last.kind != EDGE_MEMBERSHIP || self->last.token == self->first.token;
        }
        if (id_core(self->last.to) != shard->core) {
            if (self->has_met_transaction || self->last.kind != EDGE_WAIT) send_on(shard, self);
            return false;
        }
        actor = actor_find(shard, self->last.to);
    }
    return false;
}

/* Has what waits along an edge answered, if it is still in its mailbox. */
static void cut(struct shard *shard, edge which, tyd_status answer) {
    struct envelope *order = envelope_new(shard, KIND_WITHDRAW, which.to);
    if (!order) return;
    order->from = which.from;
    order->token = which.token;
    order->status = status_on_wire(answer);
    struct actor *near = actor_find(shard, which.to);
    if (near) {
        shard->wiring->kinds[KIND_WITHDRAW].to_actor(shard, near, order);
    } else if (id_core(which.to) != shard->core) {
        link_send(&shard->rings, id_core(which.to), order);
    } else {
        envelope_free(shard, order);
    }
}

static tyd_status refuse(struct shard *shard, const struct actor *actor, edge which) {
    counter_add(&shard->metrics.deadlocks, 1);
    shard_warn(shard, actor->type->module, "%" PRIu64 " can't wait for %s %" PRIu64 ": %s",
               which.from, actor->id == which.to ? actor->type->def.name : "actor", which.to,
               tyd_status_text(TYD_DEADLOCK));
    return TYD_DEADLOCK;
}

tyd_status deadlock_check(struct shard *shard, struct actor *actor,
                          const struct envelope *envelope) {
    if (LIKELY(!(actor->flags & ACTOR_HELD) && actor->id != envelope->from)) return TYD_OK;
    edge first = {envelope->from, actor->id, envelope->token,
                  envelope->kind == KIND_INNER_CALL ? EDGE_INNER_CALL : EDGE_WAIT};
    probe self = {first, .last = first};
    if (actor->id == envelope->from) return refuse(shard, actor, first);
    if (!finds_circle(&self, shard, actor)) {
        fiber_promote(shard, actor, envelope->tier);
        return TYD_OK;
    }
    if (!self.victim.token) return refuse(shard, actor, first);
    if (self.victim.from == first.from) return STATUS_GIVE_WAY;
    cut(shard, self.victim, STATUS_GIVE_WAY);
    return TYD_OK;
}

tyd_status deadlock_receive_probe(struct shard *shard, struct actor *actor,
                                  struct envelope *envelope) {
    probe self = *(const probe *)envelope_body(envelope).data;
    envelope_free(shard, envelope);
    if (!finds_circle(&self, shard, actor)) return TYD_OK;
    if (self.victim.token) {
        cut(shard, self.victim, STATUS_GIVE_WAY);
    } else {
        cut(shard, self.first, refuse(shard, actor, self.first));
    }
    return TYD_OK;
}
