/* One actor's page. */
#include "api/api.h"
#include "api/mail.h"
#include "request/waits.h"

enum {
    TIMERS_LISTED = 100,
    TIMERS_READ_MAX = 2000,
    SHOWN_LINES_MAX = 1000,
    SHOWN_ROOM = 128 << 10
};

typedef struct {
    const char *kind; /* or NULL */
    const struct handler *handler;
    uint64_t actor;
    const char *work;
    tyd_duration timeout;
} wait_copy;

typedef struct {
    uint64_t id;
    bool is_found;
    actor_row actor;
    mail_summary mail;
    wait_copy wait;
    ranking timers;
    char timer_room[TIMERS_LISTED * (sizeof(timer_row) + sizeof(uint32_t))];
    transcript shown;
} papers;

static wait_copy copy_wait(const struct shard *shard, const struct fiber *fiber) {
    wait_copy copy = {"sleep", fiber->ctx.handler, fiber->wait.target, NULL,
                      fiber->wait.deadline == TYD_FOREVER
                          ? TYD_FOREVER
                          : MAX(fiber->wait.deadline - shard_now(shard), 0)};
    if (fiber->wait.kind == WAIT_FOR_ALL) copy.kind = "drain_all";
    if (fiber->wait.kind == WAIT_FOR_SAVE) copy.kind = "save";
    if (fiber->wait.kind == WAIT_FOR_JOB) {
        const struct work *work = fiber->wait.job->work;
        copy.kind = work->pool == POOL_STORE ? "store" : "work";
        copy.work = work->pool == POOL_STORE ? NULL : work->name;
    }
    if (fiber->wait.kind == WAIT_FOR_ACTOR) {
        copy.kind = fiber->wait.sent == KIND_CALL    ? "call"
                    : fiber->wait.sent == KIND_DRAIN ? "drain"
                                                     : "send";
    }
    return copy;
}

static void look_at(papers *self, const struct shard *shard, const struct actor *actor) {
    actor_row_fill(&self->actor, shard, actor);
    mail_summarise(&self->mail, shard, actor);
    if (waiting_fiber(shard, actor)) self->wait = copy_wait(shard, waiting_fiber(shard, actor));
    for (uint32_t index = actor->first_timer, left = TIMERS_READ_MAX; index && left > 0; left--) {
        const struct actor_timer *timer =
            (const struct actor_timer *)wheel_timer(&shard->timers.wheel, index);
        if (!timer_is_internal(timer)) timer_offer(&self->timers, shard, timer, index);
        index = timer->next;
    }
}

static bool examine(struct core *core, void *given) {
    papers *self = given;
    struct actor *actor = actor_find(core->shard, self->id);
    if (!actor || !actor_is_live(actor)) return true;
    if (!self->is_found) look_at(self, core->shard, actor);
    self->is_found = true;
    return tyd_private_backstage()->inspect(core->shard, actor, &self->shown.inspection);
}

static void put_wait(json body, const wait_copy *wait) {
    if (!wait->kind) {
        json_null(body, "wait");
        return;
    }
    json item = json_object(body, "wait");
    json_string(item, "kind", wait->kind);
    json_optional_integer(item, "opcode", wait->handler->hook ? -1 : wait->handler->opcode);
    json_optional(item, "hook", wait->handler->hook);
    json_id(item, "actor", wait->actor);
    json_optional(item, "work", wait->work);
    json_optional_integer(item, "timeout_in_ns", wait->timeout);
}

static void put_shown(json array, const transcript *shown) {
    shown_line line;
    for (size_t offset = 0; transcript_next(shown, &offset, &line);) {
        json item = json_object(array, NULL);
        json_string(item, "module", line.module);
        json_string(item, "section", line.section);
        json_string(item, "name", line.name);
        json_string(item, "value", line.value);
    }
}

void api_actor(exchange *self) {
    papers asked = {self->id, .timers = ranking_of(sizeof(timer_row), TIMERS_LISTED),
                    .shown = transcript_of("", SHOWN_LINES_MAX, SHOWN_ROOM)};
    survey taken;
    papers *found =
        survey_one(&taken, self, id_core(self->id),
                   (question){examine, &asked, sizeof asked, sizeof asked + SHOWN_ROOM});
    if (found && found->is_found) {
        put_run(self);
        actor_row_put(json_object(self->body, "actor"), &found->actor);
        mail_write(self, &found->mail);
        put_wait(self->body, &found->wait);
        const ranking *soonest = &found->timers;
        json_integer(
            self->body, "timer_total",
            rankings_write(&soonest, 1, json_array(self->body, "timers"), timer_row_write));
        put_shown(json_array(self->body, "shown"), &found->shown);
    } else {
        refuse(self, HTTP_NOT_FOUND, "not_found", "No actor has that id now.");
    }
    survey_free(&taken);
}
