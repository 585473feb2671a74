/* Serves calls from transactions, and carries out their decisions. */
#include "persist/members.h"

#include "persist/gate.h"
#include "persist/mail.h"
#include "persist/pause.h"
#include "persist/reports.h"
#include "persist/snapshot.h"
#include "persist/transaction.h"
#include "request/answers.h"
#include "request/requests.h"
#include "scheduler/deadlock.h"
#include "scheduler/fiber_pool.h"
#include "scheduler/handler_call.h"

tyd_status member_receive_call(struct shard *shard, struct actor *actor, struct envelope *call) {
    TYD_TRY(catalog_match(shard->catalog, actor->type, call->opcode, envelope_body(call).size,
                          &call->handler));
    struct actor_extras *extras = actor_extras(shard, actor);
    if (extras->transaction == call->token && extras->is_paused) {
        if (actor->failure) return actor->failure;
        mailbox_put_first(shard, actor, call);
        pause_end_if_free(shard, extras->record);
        return TYD_OK;
    }
    if (actor->flags & ACTOR_STOPPING) return TYD_NOT_FOUND;
    TYD_TRY(deadlock_check(shard, actor, call));
    if (!(actor->flags & ACTOR_SCHEDULED) && is_local_inner_call(shard, call))
        actor_hurry(shard, actor);
    mailbox_put(shard, actor, call);
    return TYD_OK;
}

static void pack(struct shard *shard, const struct transaction *self, const snapshot *own,
                 tyd_writer *packed) {
    mail_pack_all(shard, self->output.held, packed);
    if (own->level == CHANGED) snapshot_pack(self->record, own, packed);
}

static tyd_status fill_report(struct shard *shard, struct transaction *self, snapshot *own,
                              struct envelope *report) {
    TYD_TRY(snapshot_take(shard, self->record, own));
    tyd_writer packed = tyd_writer_of(NULL, 0);
    pack(shard, self, own, &packed);
    if (packed.size == 0) return TYD_OK;
    packed = tyd_writer_of(envelope_make_body(&shard->heap, report, packed.size), packed.size);
    if (!packed.data) return TYD_NO_MEMORY;
    pack(shard, self, own, &packed);
    report->handler |= REPORT_WRITES;
    return TYD_OK;
}

/* The call's own changes become a layer, or after an error, are undone with those of its calls. */
static tyd_status end_call(tyd_ctx *ctx, struct layer *layer, struct envelope *report,
                           tyd_status status) {
    struct shard *shard = ctx->shard;
    struct transaction *self = transaction_of(ctx);
    struct record *record = self->record;
    *layer = (struct layer){.below = record->layers};
    if (status == TYD_OK) status = self->output.doom;
    if (status == TYD_OK) status = fill_report(shard, self, &layer->before, report);
    if (status == TYD_OK) {
        snapshot_swap(record, &layer->before);
    } else {
        free(layer->before.image.data);
        layer->before = (snapshot){UNCHANGED, .wake = 0};
        reports_take_back(ctx, NULL);
        if (record_is_touched(record)) snapshot_restore(shard, record, bytes_in(record->image));
        self->output.held = output_discard(
            shard, self->output.held,
            self->output.doom == STATUS_GIVE_WAY ? STATUS_GIVE_WAY : status_for_game(status));
    }
    ctx->output = NULL;
    snapshot_settle(shard, record);
    layer->output = envelopes_cut(&self->output.held, NULL);
    layer->bytes = self->output.bytes;
    record->layers = layer;
    return status_for_game(status);
}

static void report_back(struct shard *shard, struct transaction *self, struct envelope *own) {
    own->status = status_on_wire(self->output.doom);
    if (self->checks_reads) own->handler |= REPORT_CHECKS_READS;
    if (!gate_has_passed(shard, self->record->output_stage)) own->handler |= REPORT_IS_UNCOMMITTED;
    const uint64_t caller = own->to, id = own->token;
    struct envelope_list all = envelopes_cut(&self->reports, NULL);
    envelopes_append(&all, own);
    for (struct envelope *each; (each = envelopes_take(&all));) {
        each->to = caller;
        each->token = id;
        dispatch(shard, each);
    }
}

void member_serve(tyd_ctx *ctx, struct record *record, struct envelope *call, tyd_msg *msg) {
    struct shard *shard = ctx->shard;
    /* A reload has come since its last call. The handlers are new, and its state is not yet. */
    if (actor_is_outdated(shard, ctx->actor)) {
        request_answer_with(shard, call, STATUS_GIVE_WAY);
        return;
    }
    struct envelope *report = envelope_new(shard, KIND_REPORT, call->from);
    struct layer *layer = report ? heap_take(&shard->heap, sizeof *layer) : NULL;
    if (!layer) {
        if (report) envelope_free(shard, report);
        request_answer_with(shard, call, TYD_NO_MEMORY);
        return;
    }
    report->from = ctx->self;
    report->token = call->token;
    struct actor_extras *extras = actor_extras(shard, ctx->actor);
    extras->transaction = call->token;
    if (!extras->joined_by) extras->joined_by = call->from;
    record->open_reports++;

    struct transaction *self = transaction_begin(ctx, record, HAS_HAD_NO_EFFECTS);
    struct scoped_memory scope;
    transaction_enter_scope(self, &scope, layer);
    self->is_inner = true;
    self->output.request = ctx->request = call;
    ctx->is_answered = false;
    tyd_status status = handler_call(ctx, &shard->handlers[call->handler], msg);
    ctx->request = NULL;
    struct envelope *answer = transaction_take_answer(self);
    if (is_unwinding(ctx, status)) status = TYD_STOPPED;
    status = end_call(ctx, layer, report, status == TYD_OK ? ctx->actor->failure : status);
    transaction_leave_scope(self);

    report_back(shard, self, report);
    bool is_answered = answer && status == TYD_OK;
    if (answer) answer->status = status_on_wire(status_for_game(answer->status));
    if (answer) (is_answered ? answer_send : envelope_free)(shard, answer);
    request_finish(shard, call, status, is_answered);
}

static struct layer pop_layer(struct shard *shard, struct record *record) {
    struct layer top = *record->layers;
    heap_give(&shard->heap, record->layers, sizeof top);
    record->layers = top.below;
    return top;
}

/* Returns the answers that must go all the same. */
static struct envelope_list undo_layer(struct shard *shard, struct record *record, tyd_status why) {
    struct layer top = pop_layer(shard, record);
    snapshot_swap(record, &top.before);
    free(top.before.image.data);
    if (top.before.level != UNCHANGED) snapshot_restore(shard, record, bytes_in(record->image));
    snapshot_settle(shard, record);
    return output_discard(shard, top.output, why);
}

static void send_answers(struct shard *shard, struct record *record, struct envelope_list answers) {
    while (answers.first) gate_send(shard, record, envelopes_take(&answers));
}

tyd_status member_receive_take_back(struct shard *shard, struct actor *actor,
                                    struct envelope *order) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    if (extras->transaction != order->token || !extras->is_paused || !extras->record->layers)
        return TYD_CANCELLED;
    send_answers(shard, extras->record, undo_layer(shard, extras->record, TYD_CANCELLED));
    request_answer_with(shard, order, TYD_OK);
    return TYD_OK;
}

static void commit_layers(struct shard *shard, struct record *record, uint64_t round) {
    passage entering = {0};
    bool is_lazy_since_save = false;
    while (record->layers) {
        struct layer top = pop_layer(shard, record);
        free(top.before.image.data);
        is_lazy_since_save |= top.before.level == CHANGED_LAZILY && !entering.is_save;
        entering.is_save |= top.before.level == CHANGED;
        envelopes_move(&top.output, &entering.output);
        entering.output = top.output;
        entering.bytes += top.bytes;
    }
    record->has_lazy_changes =
        is_lazy_since_save || (record->has_lazy_changes && !entering.is_save);
    if (entering.is_save || entering.output.first) entering.round = round;
    gate_enter(shard, record, entering);
}

tyd_status member_receive_decision(struct shard *shard, struct actor *actor,
                                   struct envelope *decision) {
    struct actor_extras *extras = actor_extras(shard, actor);
    struct record *record = extras->record;
    uint64_t round = decision->from;
    CHECK(extras->transaction == decision->token && record->open_reports > 0);
    if (!record->undone_with) record->undone_with = decision->status;
    envelope_free(shard, decision);
    if (--record->open_reports > 0) return TYD_OK;

    while (record->undone_with && record->layers)
        send_answers(shard, record, undo_layer(shard, record, record->undone_with));
    commit_layers(shard, record, round);
    record->undone_with = TYD_OK;
    extras->transaction = extras->joined_by = 0;
    if (record->is_save_overdue) record->is_save_overdue = !snapshot_save_lazily(shard, record);
    /* It holds the old code until it has had a turn. */
    if (actor_is_outdated(shard, actor) && !(actor->flags & ACTOR_ENDING))
        record_nudge(shard, actor);
    pause_end_if_free(shard, record);
    return TYD_OK;
}

tyd_bytes member_settled_image(const struct record *record) {
    owned_bytes image = record->image;
    for (const struct layer *each = record->layers; each; each = each->below) {
        if (each->before.level != UNCHANGED) image = each->before.image;
    }
    return bytes_in(image);
}

void member_free_layers(struct shard *shard, struct record *record) {
    while (record->layers) {
        struct layer top = pop_layer(shard, record);
        free(top.before.image.data);
        envelopes_free(shard, top.output);
    }
}
