/* Saves in the background, stops idle actors, and makes room for new keys. */
#include "persist/idle.h"

#include "lifecycle/stop.h"
#include "persist/directory.h"
#include "persist/durable.h"
#include "persist/snapshot.h"
#include "scheduler/late_parts.h"
#include "timer/state.h"

/* A commit that someone waits for is never behind more background saves than this. */
enum { LOOKS_PER_STEP = 256, BACKGROUND_BYTES_MAX = 1 << 20 };

#define USUAL_IDLE_STOP TYD_SEC(60)

/* After a search for room that has found every actor in use. */
#define ROOM_DELAY TYD_MS(100)

void idle_watch(struct records *all, struct record *record) {
    list_remove(&record->in_checks);
    record->check_at = shard_now(all->shard) + shard_limits(all->shard)->save_interval;
    list_append(&all->checks, &record->in_checks);
}

/* The durable timers' alarm is set again at the next load. */
static bool has_timers(const struct shard *shard, const struct record *record, bool counts_own) {
    const struct actor_timer *alarm = actor_timer_find(shard, record->alarm);
    for (uint32_t index = record->actor->first_timer; index; index = timer_at(shard, index)->next) {
        const struct actor_timer *timer = timer_at(shard, index);
        if (timer != alarm &&
            (counts_own || (timer_is_internal(timer) && timer->base.role != ROLE_WATCH)))
            return true;
    }
    return false;
}

/* Whether it could leave without breaking off anything, but what its `idle_stop` allows. */
static bool is_at_rest(const struct shard *shard, const struct record *record,
                       bool is_past_own_limit) {
    const struct actor_extras *extras = actor_extras(shard, record->actor);
    if (record->actor->flags & (ACTOR_SCHEDULED | ACTOR_ENDING) ||
        !list_is_empty(&extras->deferred) || has_timers(shard, record, !is_past_own_limit))
        return false;
    return is_past_own_limit ||
           (list_is_empty(&extras->subscriptions) && list_is_empty(&extras->watchers));
}

bool idle_would_be_missed(const struct shard *shard, const struct record *record) {
    return has_timers(shard, record, true) ||
           !list_is_empty(&actor_extras(shard, record->actor)->subscriptions);
}

static bool leave_if_unwanted(struct shard *shard, struct record *record, bool may_leave) {
    if (record->held_until > shard_now(shard) ||
        directory_is_wanted(shard, record->entry, may_leave)) {
        idle_note_use(shard, record);
        return false;
    }
    if (!may_leave) return false;
    record->is_leaving = true;
    shard->records->leaving++;
    actor_stop(shard, record->actor);
    return true;
}

static bool is_past_own_limit(const struct shard *shard, const struct record *record) {
    tyd_duration limit = record->actor->type->def.idle_stop;
    return limit && shard_now(shard) - record->used_at >= limit;
}

static void check(struct shard *shard, struct record *record) {
    const struct actor *actor = record->actor;
    record->is_save_overdue = !snapshot_save_lazily(shard, record);
    if (record->needs_arming && !(actor->flags & ACTOR_SCHEDULED)) durable_arm(shard, record);
    bool is_past_own = is_past_own_limit(shard, record);
    bool is_idle = is_past_own || (!actor->type->def.idle_stop &&
                                   shard_now(shard) - record->used_at >= USUAL_IDLE_STOP &&
                                   actor_state_is_blank(shard, actor));
    leave_if_unwanted(shard, record, is_idle && is_at_rest(shard, record, is_past_own));
}

static bool needs_room(const struct shard *shard) {
    const struct records *all = shard->records;
    return atomic_load(&all->shared->keys) >
           (uint64_t)shard_limits(shard)->persistent_actors + all->leaving;
}

/* One that has been used since the last look is passed over once. */
static bool make_room(struct shard *shard) {
    struct records *all = shard->records;
    if (directory_drop_one(shard)) return true;
    struct record *first = LIST_FIRST(&all->checks, struct record, in_checks);
    if (!first) return false;
    bool may_leave = !first->was_used && is_at_rest(shard, first, is_past_own_limit(shard, first));
    first->was_used = false;
    if (first->check_at <= shard_now(shard))
        first->is_save_overdue = !snapshot_save_lazily(shard, first);
    tyd_time check_at = first->check_at;
    idle_watch(all, first);
    if (first->has_lazy_changes) first->check_at = check_at;
    return leave_if_unwanted(shard, first, may_leave);
}

static struct record *next_to_check(const struct records *all) {
    if (all->gate.background_bytes >= BACKGROUND_BYTES_MAX) return NULL;
    return LIST_FIRST(&all->checks, struct record, in_checks);
}

void idle_serve(struct shard *shard) {
    struct records *all = shard->records;
    struct record *first;
    for (int left = LOOKS_PER_STEP;
         left > 0 && (first = next_to_check(all)) && first->check_at <= shard_now(shard); left--) {
        idle_watch(all, first);
        check(shard, first);
    }
    for (int left = LOOKS_PER_STEP; left > 0 && idle_has_news(shard); left--) {
        all->fruitless_looks = make_room(shard) ? 0 : all->fruitless_looks + 1;
        if (all->fruitless_looks <= 3 * counter_get(&shard->metrics.persistent_actors)) continue;
        all->fruitless_looks = 0;
        all->room_at = shard_now(shard) + ROOM_DELAY;
    }
}

bool idle_has_news(struct shard *shard) {
    return UNLIKELY(needs_room(shard)) && shard->records->room_at <= shard_now(shard) &&
           shard->phase == PHASE_RUNNING;
}

tyd_time idle_deadline(struct shard *shard) {
    const struct record *first = next_to_check(shard->records);
    bool seeks_room = needs_room(shard) && shard->phase == PHASE_RUNNING;
    return MIN(first ? first->check_at : TYD_FOREVER,
               seeks_room ? shard->records->room_at : TYD_FOREVER);
}
