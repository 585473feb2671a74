/* Looks at one actor: who fills its mailbox, what it waits for, and its timers. */
#include <stdio.h>

#include "monitor/rows.h"
#include "persist/directory.h"
#include "scheduler/fiber.h"
#include "timer/actor_timers.h"

enum { ENVELOPES_READ_MAX = 2048, TIMERS_LISTED = 100, TIMERS_READ_MAX = 2000 };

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
    ranking timers;
} query_data;

static bool look(struct shard *shard, void *given) {
    query_data *self = given;
    const struct actor *actor = actor_asked_for(shard, self->id);
    if (!actor) return true;
    actor_row_fill(&self->page.actor, shard, actor);
    const struct record *record = actor_record(shard, actor);
    tyd_bytes key;
    if (record && record_key_split(shard->catalog, bytes_in(record->entry->key), &key))
        memcpy(self->page.key, key.data, self->page.key_size = key.size);
    summarise_mail(&self->page.mail, shard, actor);
    const struct fiber *fiber = waiting_fiber(shard, actor);
    if (fiber) self->page.wait = copy_wait(shard, fiber);
    for (uint32_t index = actor->first_timer, left = TIMERS_READ_MAX; index && left > 0; left--) {
        const struct actor_timer *timer = timer_at(shard, index);
        if (!timer_is_internal(timer)) timer_offer(&self->timers, shard, timer, index);
        index = timer->next;
    }
    return true;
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
