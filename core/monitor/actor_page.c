/* Looks at one actor: who fills its mailbox, what it waits for, and its timers. */
#include <stdio.h>

#include "monitor/rows.h"
#include "persist/directory.h"
#include "scheduler/fiber.h"
#include "timer/actor_timers.h"

enum { ENVELOPES_READ_MAX = 2048, TIMERS_LISTED = 100 };

static mail_row group_of(const struct shard *shard, const struct envelope *envelope) {
    if (envelope->kind == KIND_FRAME)
        return (mail_row){"client", envelope->from, .opcode = envelope->opcode};
    if (envelope->kind == KIND_POSTED_ASK) return (mail_row){"outside", .opcode = envelope->opcode};
    if (kind_is_counted(envelope->kind)) {
        return (mail_row){envelope->from ? "actor" : "outside", envelope->from,
                          .opcode = envelope->opcode};
    }
    if (envelope->kind != KIND_TIMER && envelope->kind != KIND_REPLY)
        return (mail_row){"runtime", .opcode = -1};
    uint16_t handler = actor_timer_handler(shard, envelope);
    int32_t opcode = handler == NO_HANDLER ? -1 : shard->handlers[handler].opcode;
    if (envelope->kind == KIND_TIMER) return (mail_row){"timer", .opcode = opcode};
    return (mail_row){envelope->from ? "actor" : "runtime", envelope->from, .opcode = opcode};
}

/* With no room left, a newcomer takes the place of a group of one, so a flood that comes late still
 * shows. */
static void count_in(mail_summary *self, mail_row met, tyd_duration age) {
    mail_row *place = NULL;
    for (mail_row *each = self->rows; each < self->rows + self->count; each++) {
        if (each->count == 1 && (!place || each->oldest > place->oldest)) place = each;
        if (each->sender != met.sender || each->opcode != met.opcode ||
            strcmp(each->kind, met.kind) != 0)
            continue;
        each->count++;
        return;
    }
    self->is_partial |= self->count == COUNT_OF(self->rows);
    if (self->count < COUNT_OF(self->rows)) place = &self->rows[self->count++];
    met.count = 1;
    met.oldest = age;
    if (place) *place = met;
}

static void summarise_mail(mail_summary *self, const struct shard *shard,
                           const struct actor *actor) {
    const struct envelope *each = actor->mailbox.first;
    for (int left = ENVELOPES_READ_MAX; each && left > 0; each = each->next, left--)
        count_in(self, group_of(shard, each), shard_now(shard) - each->queued_at);
    self->is_partial |= each != NULL;
    each = actor->extras ? actor_extras(shard, actor)->parked.first : NULL;
    for (; each && self->parked < ENVELOPES_READ_MAX; each = each->next) self->parked++;
    self->is_partial |= each != NULL;
}

static bool is_from_actor(const mail_row *group) {
    return strcmp(group->kind, "actor") == 0;
}

static bool name_senders(struct shard *shard, void *given) {
    mail_summary *self = given;
    for (mail_row *each = self->rows; each < self->rows + self->count; each++) {
        const struct actor *sender = is_from_actor(each) ? actor_find(shard, each->sender) : NULL;
        if (sender) each->sender_type = sender->type->original->def.name;
        if (sender && sender->extras) memcpy(each->sender_name, name_of(shard, sender), NAME_SIZE);
    }
    return true;
}

static int commonest_first(const void *left, const void *right) {
    const mail_row *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (a->oldest < b->oldest) - (a->oldest > b->oldest);
}

/* Asks the senders' cores who they are. */
static tyd_status complete_mail(tyd_runtime *runtime, mail_summary *self) {
    if (self->count == 0) return TYD_OK;
    qsort(self->rows, self->count, sizeof *self->rows, commonest_first);
    answers all;
    tyd_status status = query_all(&all, runtime, TYD_ALL_CORES,
                                  (question){name_senders, TYD_BODY(*self), sizeof *self});
    for (size_t i = 0; i < self->count; i++) {
        const mail_summary *named = answer_of(&all, id_core(self->rows[i].sender));
        if (named) self->rows[i] = named->rows[i];
    }
    answers_free(&all);
    return status;
}

static wait_row copy_wait(const struct shard *shard, const struct fiber *fiber) {
    wait_row copy = {"sleep", code_name_of(fiber->ctx.handler), fiber->wait.target, "",
                     fiber->wait.deadline == TYD_FOREVER
                         ? TYD_FOREVER
                         : MAX(fiber->wait.deadline - shard_now(shard), 0)};
    if (fiber->wait.kind == WAIT_FOR_ALL) copy.kind = "drain_all";
    if (fiber->wait.kind == WAIT_FOR_MEMBER) copy.kind = "call";
    if (fiber->wait.kind == WAIT_FOR_SAVE) copy.kind = "save";
    if (fiber->wait.kind == WAIT_FOR_JOB) {
        const struct work *work = fiber->wait.job->work;
        copy.kind = work->pool == POOL_STORE ? "store" : "work";
        if (work->pool != POOL_STORE) snprintf(copy.work, sizeof copy.work, "%s", work->name);
    }
    if (fiber->wait.kind == WAIT_FOR_ACTOR)
        copy.kind = fiber->wait.sent == KIND_CALL    ? "call"
                    : fiber->wait.sent == KIND_DRAIN ? "drain"
                                                     : "send";
    return copy;
}

typedef struct {
    uint64_t id;
    actor_page page;
    uint32_t timers_seen; /* of its core's, once it has too many for one slice */
    ranking timers;
} query_data;

static void fill_page(actor_page *page, struct shard *shard, struct actor *actor) {
    actor_describe(shard, actor, &page->description);
    actor_row_fill(&page->actor, shard, actor, &page->description);
    page->route = actor->type->def.route;
    page->starts_again = actor->type->def.is_persistent || type_roams(shard->shared, actor->type);
    const struct record *record = actor_record(shard, actor);
    tyd_bytes key;
    if (record && record_key_split(shard->catalog, bytes_in(record->entry->key), &key))
        memcpy(page->key, key.data, page->key_size = key.size);
    summarise_mail(&page->mail, shard, actor);
    const struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) page->wait = copy_wait(shard, fiber);
}

/* False, with none of them kept, if it has too many for one slice. */
static bool follow_timers(query_data *self, const struct shard *shard, const struct actor *actor) {
    uint32_t index = actor->first_timer;
    for (uint32_t left = SLICE_ITEMS; index && left > 0; left--) {
        const struct actor_timer *timer = timer_at(shard, index);
        if (!timer_is_internal(timer)) timer_offer(&self->timers, shard, timer, index);
        index = timer->next;
    }
    if (index) self->timers = ranking_of(sizeof(timer_row), TIMERS_LISTED);
    return !index;
}

/* Its own list may change between slices, where a place among the core's timers stays put. */
static bool sift_timers(query_data *self, const struct shard *shard) {
    const registry *all = &shard->timers->all.wheel.timers;
    for (uint32_t stop = MIN(all->highest, self->timers_seen + SLICE_ITEMS);
         self->timers_seen < stop;) {
        const struct actor_timer *timer = registry_live(all, ++self->timers_seen);
        if (timer && timer->owner == id_index(self->id) && !timer_is_internal(timer))
            timer_offer(&self->timers, shard, timer, self->timers_seen);
    }
    return self->timers_seen >= all->highest;
}

static bool look(struct shard *shard, void *given) {
    query_data *self = given;
    struct actor *actor = actor_asked_for(shard, self->id);
    if (!actor) {
        self->page.actor.head.id = 0;
        return true;
    }
    if (self->page.actor.head.id) return sift_timers(self, shard);
    fill_page(&self->page, shard, actor);
    return follow_timers(self, shard, actor);
}

tyd_status tyd_monitor_actor(tyd_runtime *runtime, uint64_t id, actor_page *page,
                             row_sink soonest) {
    query_data asked = {id, .timers = ranking_of(sizeof(timer_row), TIMERS_LISTED)};
    row_list own = {id_core(id), TIMERS_LISTED, .rows = soonest};
    answers all;
    tyd_status status =
        query_one(&all, runtime, own.core,
                  (question){look, TYD_BODY(asked), sizeof asked + ranking_room(&asked.timers)});
    if (status == TYD_OK) {
        *page = ((const query_data *)answer_of(&all, own.core))->page;
        status = page->actor.head.id ? rankings_merge(&all, offsetof(query_data, timers), &own)
                                     : TYD_NOT_FOUND;
        page->timer_total = own.total;
    }
    answers_free(&all);
    return status == TYD_OK ? complete_mail(runtime, &page->mail) : status;
}
