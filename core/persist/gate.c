/* Opens and passes stages. */
#include "persist/gate.h"

#include "persist/pause.h"
#include "request/deferred_replies.h"
#include "request/requests.h"
#include "request/waits.h"

/* More messages at once could fill a mailbox that would have kept up with them. */
enum { MESSAGES_PER_STEP = 256, ENVELOPES_PER_STEP = 8192 };

/* Timers can keep answers coming for ever, so a phase of shutdown waits for only so many stages. */
enum { STAGES_PER_PHASE = 16 };

static struct gate_stage *stage_at(struct gate *self, uint64_t number) {
    return &self->stages[number % STAGES];
}

void gate_init(struct gate *self) {
    for (size_t i = 0; i < STAGES; i++) list_init(&self->stages[i].records);
}

void gate_free(struct shard *shard) {
    for (size_t i = 0; i < STAGES; i++)
        envelopes_free(shard, shard->records->gate.stages[i].output);
}

void output_release(struct shard *shard, struct envelope *held) {
    void (*release)(struct shard *, struct envelope *) = shard->wiring->kinds[held->kind].release;
    (release ? release : answer_send)(shard, held);
}

struct envelope_list output_discard(struct shard *shard, struct envelope_list held,
                                    tyd_status why) {
    struct envelope_list kept = {0};
    for (struct envelope *each; (each = envelopes_take(&held));) {
        if (each->kind == KIND_ANSWERED &&
            !(each = deferred_reply_undo(shard, each, why == STATUS_GIVE_WAY)))
            continue;
        void (*discard)(struct shard *, struct envelope *) =
            shard->wiring->kinds[each->kind].discard;
        if (is_answer(each)) {
            envelope_drop_body(&shard->heap, each);
            each->status = status_on_wire(status_for_game(why));
        }
        /* Whoever is thrown out for a bad request must not stay because that request failed. */
        if (is_answer(each) || (each->kind == KIND_KICK && why != STATUS_GIVE_WAY)) {
            envelopes_append(&kept, each);
        } else {
            (discard ? discard : envelope_free)(shard, each);
        }
    }
    return kept;
}

/* With all of them open, the last waits for a later round than it did. */
static uint64_t stage_for(struct shard *shard, uint64_t round) {
    struct gate *self = &shard->records->gate;
    uint64_t open = self->opened - self->passed;
    if (open == 0) atomic_store(&shard->awaits_commit, true);
    if (open == 0 || (open < STAGES && stage_at(self, self->opened)->round < round)) self->opened++;
    struct gate_stage *last = stage_at(self, self->opened);
    last->round = MAX(last->round, round);
    return self->opened;
}

static void enrol(struct shard *shard, struct gate_stage *stage, struct record *record,
                  bool is_save) {
    list_remove(&record->in_stage);
    list_append(&stage->records, &record->in_stage);
    stage->saves += is_save;
    counter_add(&shard->metrics.unsaved, is_save && !record->is_unsaved);
    record->is_unsaved |= is_save;
}

static bool is_for_actor(const struct envelope *envelope) {
    return kind_is_counted(envelope->kind) || envelope->kind == KIND_PUBLISH ||
           envelope->kind == KIND_SPAWN;
}

uint64_t gate_enter(struct shard *shard, struct record *record, passage entering) {
    struct gate *self = &shard->records->gate;
    /* An actor that kept adding to the stage that is being sent would hold up all later ones. */
    if (UNLIKELY(self->is_behind) && !entering.round && entering.output.first && record &&
        record->output_stage == self->passed + 1)
        entering.round = stage_at(self, self->opened)->round;
    uint64_t number = entering.round ? stage_for(shard, entering.round)
                      : record       ? record->output_stage
                                     : 0;
    counter_add(&shard->metrics.saves, entering.is_save && !entering.round);
    if (gate_has_passed(shard, number)) {
        while (entering.output.first) output_release(shard, envelopes_take(&entering.output));
        return 0;
    }
    struct gate_stage *stage = stage_at(self, number);
    if (record && entering.round) enrol(shard, stage, record, entering.is_save);
    if (record) record->output_stage = number;
    for (const struct envelope *each = entering.output.first; each; each = each->next) {
        stage->has_answers |= is_answer(each) || each->kind == KIND_ANSWERED;
        if (record && is_for_actor(each)) record->send_stage = number;
    }
    envelopes_move(&stage->output, &entering.output);
    stage->bytes += entering.bytes;
    counter_add(&shard->metrics.uncommitted_bytes, entering.bytes);
    return number;
}

void gate_send(struct shard *shard, struct record *record, struct envelope *answer) {
    passage one = {.bytes = envelope_bytes(answer)};
    envelopes_append(&one.output, answer);
    gate_enter(shard, record, one);
}

void gate_note_background(struct shard *shard, struct record *record, size_t bytes) {
    struct gate *self = &shard->records->gate;
    struct gate_stage *stage =
        stage_at(self, stage_for(shard, store_next_round(shard->records->shared->store)));
    enrol(shard, stage, record, true);
    stage->background_bytes += bytes;
    self->background_bytes += bytes;
}

tyd_status gate_await(tyd_ctx *ctx, uint64_t stage, struct envelope *spare, tyd_duration timeout) {
    struct shard *shard = ctx->shard;
    tyd_status status = gate_has_passed(shard, stage) ? TYD_OK
                        : spare                       ? wait_begin(ctx, WAIT_FOR_SAVE, timeout)
                                                      : TYD_NO_MEMORY;
    if (status != TYD_OK || gate_has_passed(shard, stage)) {
        if (spare) envelope_free(shard, spare);
        return status;
    }
    *spare =
        (struct envelope){.kind = KIND_RETURN, .to = ctx->self, .token = ctx->fiber->wait.token};
    envelopes_append(&stage_at(&shard->records->gate, stage)->output, spare);
    return wait_for_outcome(ctx->fiber);
}

static void pass(struct shard *shard, struct gate_stage *stage) {
    struct gate *self = &shard->records->gate;
    counter_add(&shard->metrics.saves, stage->saves);
    counter_subtract(&shard->metrics.uncommitted_bytes, stage->bytes);
    self->background_bytes -= stage->background_bytes;
    if (++self->passed == self->opened) atomic_store(&shard->awaits_commit, false);
    LIST_FOR_EACH (record, &stage->records, struct record, in_stage) {
        list_remove(&record->in_stage);
        counter_subtract(&shard->metrics.unsaved, record->is_unsaved);
        record->is_unsaved = false;
        if (record->actor->flags & ACTOR_HELD) pause_end_if_free(shard, record);
    }
    *stage = (struct gate_stage){.records = stage->records};
}

bool gate_has_news(struct shard *shard) {
    struct gate *self = &shard->records->gate;
    return UNLIKELY(self->passed != self->opened) &&
           stage_at(self, self->passed + 1)->round <=
               atomic_load(&shard->records->shared->store->rounds_committed);
}

void gate_serve(struct shard *shard) {
    struct gate *self = &shard->records->gate;
    if (UNLIKELY(self->phase != shard->phase)) {
        self->phase = shard->phase;
        self->opened_before_phase = self->opened;
    }
    for (int messages = 0, all = 0; gate_has_news(shard); all++) {
        struct gate_stage *stage = stage_at(self, self->passed + 1);
        self->is_behind = messages == MESSAGES_PER_STEP || all == ENVELOPES_PER_STEP;
        if (self->is_behind) return;
        struct envelope *first = envelopes_take(&stage->output);
        if (!first) {
            pass(shard, stage);
            continue;
        }
        messages += first->kind == KIND_SEND || first->kind == KIND_ASK;
        output_release(shard, first);
    }
}

bool gate_is_idle(const struct shard *shard) {
    const struct gate *self = &shard->records->gate;
    if (shard->phase == PHASE_RUNNING || shard->phase == PHASE_SETTLE_PERSISTENT ||
        shard->phase == PHASE_STOP_PERSISTENT)
        return self->passed == self->opened;
    uint64_t last = MIN(self->opened, self->opened_before_phase + STAGES_PER_PHASE);
    for (uint64_t number = self->passed + 1; number <= last; number++) {
        if (self->stages[number % STAGES].has_answers) return false;
    }
    return true;
}

void gate_validate(const struct shard *shard) {
    const struct gate *self = &shard->records->gate;
    uint64_t bytes = 0, unsaved = 0;
    CHECK(self->opened - self->passed <= STAGES);
    for (uint64_t number = self->passed + 1; number <= self->opened; number++) {
        const struct gate_stage *stage = &self->stages[number % STAGES];
        bytes += stage->bytes;
        LIST_FOR_EACH (record, &stage->records, const struct record, in_stage) {
            CHECK(record->output_stage <= number);
            unsaved += record->is_unsaved;
        }
    }
    CHECK(bytes == counter_get(&shard->metrics.uncommitted_bytes));
    CHECK(unsaved == counter_get(&shard->metrics.unsaved));
}
