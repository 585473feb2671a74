/* One validator for each subsystem. */
#include "runtime/validate.h"

#include "message/core_rings.h"
#include "net/client/session.h"
#include "request/deferred_replies.h"
#include "request/waits.h"
#include "scheduler/mailbox.h"
#include "timer/calendar_timers.h"

static void rings_validate(const struct shard *shard) {
    uint64_t outgoing = 0;
    for (uint32_t core = 0; core < shard->shared->core_count; core++) {
        const struct link *link = &shard->links[core];
        CHECK(envelopes_length(link->outbox) == link->sent - link->written);
        CHECK(link->credited <= link->written && link->credit_given <= link->read);
        outgoing += link->sent - link->written;
    }
    CHECK(outgoing == shard->outgoing);
}

static void validate_mailbox(const struct shard *shard, const struct actor *actor) {
    uint32_t counted = 0, events = 0;
    for (const struct envelope *each = actor->mailbox.first; each; each = each->next) {
        CHECK(each->kind <= KIND_RETIRE);
        counted += kind_is_counted(each->kind);
        events += each->kind == KIND_EVENT;
    }
    CHECK(counted == actor->depth && counted - events == mailbox_load(shard, actor));
    CHECK(counted == 0 || actor->flags & ACTOR_SCHEDULED);
}

static void scheduler_validate(const struct shard *shard) {
    uint64_t live = 0, ready = 0, queued = 0, parked = 0, on_fibers = 0, starved = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_extras *extras = actor_extras(shard, actor);
        validate_mailbox(shard, actor);
        CHECK(!extras || extras->actor == actor);
        CHECK(!(actor->flags & ACTOR_HAS_PARKED) == !(extras && extras->parked.first));
        CHECK(!(actor->flags & ACTOR_HELD) || actor->flags & ACTOR_SCHEDULED);
        CHECK(!(actor->flags & ACTOR_HAS_FIBER) || (extras && extras->fiber->ctx.actor == actor));
        live++;
        ready += (actor->flags & (ACTOR_SCHEDULED | ACTOR_HELD)) == ACTOR_SCHEDULED;
        queued += envelopes_length(actor->mailbox);
        parked += extras ? envelopes_length(extras->parked) : 0;
        on_fibers += (actor->flags & ACTOR_HAS_FIBER) != 0;
        starved += extras && !list_is_empty(&extras->starved);
    }
    for (const struct actor *each = shard->first_ready; each; each = each->next) {
        CHECK(ready-- > 0 && (each->flags & (ACTOR_SCHEDULED | ACTOR_HELD)) == ACTOR_SCHEDULED);
        CHECK(each->next || each == shard->last_ready);
    }
    const metrics *gauges = &shard->metrics;
    CHECK(ready == 0 && live == counter_get(&gauges->actors));
    CHECK(queued == counter_get(&gauges->mailbox_depth));
    CHECK(parked == counter_get(&gauges->mailbox_parked));
    CHECK(on_fibers == counter_get(&gauges->awaits));
    CHECK(starved == counter_get(&gauges->awaits_queued));
}

static void jobs_validate(const struct shard *shard) {
    uint64_t at_pool[POOLS] = {0}, own = 0;
    LIST_FOR_EACH (job, &shard->jobs.begun, tyd_job, link) {
        CHECK(job->stage == JOB_AT_POOL || (job->stage == JOB_DONE && job->kind == KIND_TIMER));
        at_pool[job->work->pool] += job->stage == JOB_AT_POOL;
        own += job->on_return != NULL;
    }
    CHECK(at_pool[POOL_WORKERS] == counter_get(&shard->metrics.jobs));
    CHECK(at_pool[POOL_STORE] == counter_get(&shard->metrics.store_requests));
    CHECK(own == shard->jobs.own && own <= shard->jobs.offloaded);
}

static void actor_timers_validate(const struct shard *shard) {
    uint64_t of_games = 0, on_calendar = 0, labelled = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        for (uint32_t index = actor->first_timer, previous = 0; index;) {
            const struct actor_timer *timer = registry_live(&shard->timers.wheel.timers, index);
            CHECK(timer && timer->previous == previous && timer->owner == id_index(actor->id));
            of_games += !timer_is_internal(timer);
            on_calendar += calendar_timer_of(timer) != NULL;
            previous = index;
            index = timer->next;
        }
    }
    for (uint32_t i = 0; i < atomic_load(&shard->labels.count); i++)
        labelled += counter_get(&shard->labels.items[i].live);
    CHECK(of_games == counter_get(&shard->metrics.timers) && of_games == labelled);
    CHECK(on_calendar == list_length(&shard->calendar_timers));
}

static void requests_validate(const struct shard *shard) {
    uint64_t deferred = 0, watches = 0, drainers = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_extras *extras = actor_extras(shard, actor);
        const struct fiber *fiber = waiting_fiber(shard, actor);
        CHECK(!fiber || actor->flags & ACTOR_HELD);
        CHECK(!fiber || !fiber->wait.alarm.bits || actor_timer_find(shard, fiber->wait.alarm));
        drainers += fiber && fiber->wait.kind == WAIT_FOR_ALL;
        deferred += extras ? list_length(&extras->kept) : 0;
        watches += extras ? list_length(&extras->watchers) : 0;
    }
    CHECK(deferred + watches == registry_count(&shard->kept));
    CHECK(watches == shard->watches.count && drainers == shard->fibers.drainers);
}

static void lifecycle_validate(struct shard *shard) {
    uint64_t restarting = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_extras *extras = actor_extras(shard, actor);
        CHECK(actor->parts_started <= actor->type->part_count);
        CHECK(!actor_is_outdated(shard, actor) || atomic_load(&actor->type->catalog->holds) > 0);
        if (!extras) continue;
        const char *name = extras->name.text;
        CHECK(!name[0] || names_find(names_of(shard, actor->type), name).bits == actor->id);
        restarting += (actor->flags & (ACTOR_HELD | ACTOR_HAS_FIBER)) == ACTOR_HELD &&
                      list_is_empty(&extras->starved);
    }
    CHECK(restarting == counter_get(&shard->metrics.actors_restarting));
    CHECK(registry_count(&shard->forwardings) == shard->forwardings_by_id.count);
}

static void events_validate(const struct shard *shard) {
    uint64_t count = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (!actor->extras) continue;
        const list *own = &actor_extras(shard, actor)->subscriptions;
        LIST_FOR_EACH (each, own, struct subscription, in_subscriber) {
            CHECK(each->actor == actor->id);
            CHECK(each ==
                  subscriber_table_find(&shard->subscribers, each->topic->name, each->scope));
            count++;
        }
    }
    CHECK(count == counter_get(&shard->metrics.subscriptions));
    CHECK(count == registry_count(&shard->subscribers.subscriptions));
}

static void gateway_validate(const struct gateway *gateway) {
    const metrics *gauges = &gateway->shard->metrics;
    uint64_t dropped = 0, dropped_bytes = 0, memberships = 0;
    REGISTRY_FOR_EACH (each, &gateway->connections, const struct connection) {
        CHECK(!each->client || (each->client->connection == each && !each->deadline));
        CHECK(each->state != CONNECTION_ABORTED || !list_is_empty(&each->dirty));
    }
    REGISTRY_FOR_EACH (each, &gateway->clients, const struct client) {
        CHECK(each->connection ? each->connection->client == each
                               : each->session || each->credit_used > 0);
        dropped += !each->connection && !each->has_ended;
        dropped_bytes += each->session ? each->session->counted_bytes : 0;
        memberships += list_length(&each->memberships);
    }
    CHECK(registry_count(&gateway->connections) == counter_get(&gauges->clients));
    CHECK(dropped == counter_get(&gauges->clients_away));
    CHECK(dropped_bytes == counter_get(&gauges->dropped_bytes));
    CHECK(memberships == counter_get(&gauges->memberships));
}

static void records_validate(const struct records *self) {
    uint64_t loaded = 0, unsaved = 0, waiters = 0;
    REGISTRY_FOR_EACH (each, &self->all, const struct record) {
        CHECK(each->actor ? actor_extras(self->shard, each->actor)->record == each
                          : each->is_dirty || each->is_saving);
        CHECK(!each->is_dirty || each->is_saving || !list_is_empty(&each->in_retries));
        CHECK(each->timer_count == list_length(&each->timers));
        loaded += each->actor != NULL;
        unsaved += each->is_dirty || each->is_saving;
        waiters += envelopes_length(each->save_waiters) + envelopes_length(each->next_save_waiters);
    }
    CHECK(loaded == counter_get(&self->shard->metrics.persistent_actors));
    CHECK(unsaved == counter_get(&self->shard->metrics.unsaved));
    CHECK(waiters == self->save_waiters && registry_count(&self->all) == self->by_digest.count);
}

void core_validate(struct core *core) {
    rings_validate(core->shard);
    scheduler_validate(core->shard);
    jobs_validate(core->shard);
    actor_timers_validate(core->shard);
    requests_validate(core->shard);
    lifecycle_validate(core->shard);
    events_validate(core->shard);
    gateway_validate(&core->gateway);
    records_validate(&core->records);
}
