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
    edge victim;    /* the blocked inner call whose transaction has the greatest id, if any */
    uint64_t stuck; /* the latest transaction that would free nobody by giving way */
    uint32_t hops;
    bool is_first_blocked; /* it is an inner call, and waits for another transaction */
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

static bool is_sent_along(const struct envelope *envelope, edge which) {
    return envelope && envelope->from == which.from && envelope->token == which.token;
}

/* An answer may be on its way, or wait for the disk while its actor goes on. */
static bool has_answered(const struct shard *shard, const struct actor *actor, edge which) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (!extras || !list_is_empty(&extras->deferred)) return false;
    if (actor->flags & ACTOR_HAS_FIBER && is_sent_along(extras->fiber->envelope, which))
        return extras->fiber->ctx.is_answered && !extras->fiber->ctx.output;
    const struct envelope *lists[] = {actor->mailbox.first, extras->parked.first,
                                      shard->drains.first};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct envelope *each = lists[i]; each; each = each->next) {
            if (is_sent_along(each, which)) return false;
        }
    }
    return true;
}

static bool is_of_transaction(edge which) {
    return which.token >= WAIT_IS_IN_TRANSACTION;
}

static bool is_starting(const struct actor *actor) {
    return actor->parts_started < actor->type->part_count && !(actor->flags & ACTOR_ENDING);
}

static void consider(probe *self, edge blocked) {
    if (blocked.token != self->stuck && blocked.token > self->victim.token) self->victim = blocked;
}

/* Takes the probe into the actor that its last edge leads to. False if that wait is over. */
static bool enter(probe *self, const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    bool is_in_same = extras && extras->transaction == self->last.token;
    bool is_persistent = actor->type->def.is_persistent;
    if (self->last.kind == EDGE_INNER_CALL && !is_in_same) {
        self->is_first_blocked |= self->hops == 0;
        if (self->hops > 0) consider(self, self->last);
    }
    /* However often it gave way, an ordinary actor's handler would go on, and a start be due. */
    if (extras && !is_in_same && (!is_persistent || is_starting(actor)))
        self->stuck = extras->transaction;
    self->has_met_transaction |= is_persistent || is_of_transaction(self->last);
    if (self->last.kind == EDGE_MEMBERSHIP) return is_in_same; /* or it has been decided */
    if (self->last.kind == EDGE_INNER_CALL)
        return !(is_in_same && extras->is_paused); /* it has been answered */
    return self->hops == 0 || !self->has_met_transaction || !has_answered(shard, actor, self->last);
}

/* Back where it began, it has seen how each transaction is waited for. */
static bool closes_circle(probe *self, const struct shard *shard, const struct actor *actor) {
    const struct fiber *fiber = waiting_fiber(shard, actor);
    if (self->is_first_blocked) consider(self, self->first);
    return fiber && fiber->wait.token == self->first.token;
}

/* As `dispatch`, which calls this file. */
static void send_away(struct shard *shard, struct envelope *envelope) {
    if (id_is_far(shard->shared, envelope->to)) {
        shard->wiring->cluster.send(shard, envelope);
    } else if (!id_is_here(shard, envelope->to)) {
        link_send(&shard->rings, id_core(envelope->to), envelope);
    } else if (!shard->border || shard->wiring->cluster.divert(shard, envelope) != TYD_OK) {
        envelope_free(shard, envelope);
    }
}

static void send_on(struct shard *shard, const probe *self) {
    struct envelope *envelope = envelope_with(shard, KIND_PROBE, self->last.to, 0, TYD_BODY(*self));
    if (envelope) send_away(shard, envelope);
}

static bool finds_circle(probe *self, struct shard *shard, const struct actor *actor) {
    while (actor && enter(self, shard, actor)) {
        if (actor->id == self->first.from) return closes_circle(self, shard, actor);
        if (++self->hops > (self->has_met_transaction ? HOPS_MAX : ORDINARY_HOPS_MAX) ||
            !find_next(shard, actor, &self->last))
            return false;
        if ((actor = actor_find(shard, self->last.to))) continue;
        if (!self->has_met_transaction && !is_of_transaction(self->last))
            return !id_is_here(shard, self->last.to) && self->last.to == self->first.from;
        send_on(shard, self);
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
    } else {
        send_away(shard, order);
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
        fiber_promote(shard, actor, envelope_tier(envelope));
        return TYD_OK;
    }
    if (!self.victim.token) return refuse(shard, actor, first);
    if (self.victim.from == first.from) return STATUS_GIVE_WAY;
    cut(shard, self.victim, STATUS_GIVE_WAY);
    return TYD_OK;
}

tyd_status deadlock_receive_probe(struct shard *shard, struct actor *actor,
                                  struct envelope *envelope) {
    if (envelope_body(envelope).size != sizeof(probe)) return TYD_BAD_SIZE;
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
