/* Serves calls from transactions, and carries out their decisions. */
#include "persist/members.h"

#include "lifecycle/stop.h"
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
#include "store/batch.h"

tyd_status member_receive_call(struct shard *shard, struct actor *actor, struct envelope *call) {
    if (!actor->type->def.is_persistent) return TYD_INVALID;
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
    if (mail_hold_call(shard, call)) return TYD_OK;
    TYD_TRY(deadlock_check(shard, actor, call));
    if (!(actor->flags & ACTOR_SCHEDULED) && is_local_inner_call(shard, call))
        actor_hurry(shard, actor);
    mailbox_put(shard, actor, call);
    return TYD_OK;
}

static void pack_era(struct shard *shard, const struct record *record, tyd_writer *packed) {
    if (actor_extras(shard, record->actor)->is_far_member)
        change_pack(packed, &(change){.kind = CHANGE_CHECK_ERA, .if_version = record->joined_era});
}

static void pack(struct shard *shard, const struct transaction *self, const snapshot *own,
                 tyd_writer *packed) {
    pack_era(shard, self->record, packed);
    mail_pack_all(shard, self->output.held, packed);
    if (own->level == CHANGED) snapshot_pack(self->record, own, packed);
}

/* A call that has failed still makes a far member of one that has changed for an earlier call. */
static void fill_failed_report(struct shard *shard, const struct record *record,
                               struct envelope *report) {
    char room[ERA_CHECK_SIZE];
    tyd_writer packed = tyd_writer_of(room, sizeof room);
    pack_era(shard, record, &packed);
    envelope_set_body(&shard->heap, report, tyd_bytes_of(room, packed.size ? sizeof room : 0));
}

static tyd_status fill_report(struct shard *shard, struct transaction *self, snapshot *own,
                              struct envelope *report) {
    TYD_TRY(snapshot_take(shard, self->record, own));
    tyd_writer packed = tyd_writer_of(NULL, 0);
    pack(shard, self, own, &packed);
    if (packed.size == 0) return TYD_OK;
    if (shard->border && packed.size > TYD_BODY_MAX) return TYD_LIMIT; /* it could not cross */
    packed = tyd_writer_of(envelope_make_body(&shard->heap, report, packed.size), packed.size);
    if (!packed.data) return TYD_NO_MEMORY;
    pack(shard, self, own, &packed);
    if (own->level == CHANGED || mail_is_among(self->output.held)) report->handler |= REPORT_WRITES;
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
        fill_failed_report(shard, record, report);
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

static struct envelope_list reports_for_caller(struct shard *shard, struct transaction *self,
                                               struct envelope *own) {
    own->status = status_on_wire(self->output.doom);
    own->opcode = self->record->membership;
    if (self->checks_reads) own->handler |= REPORT_CHECKS_READS;
    if (actor_extras(shard, self->record->actor)->is_far_member) own->handler |= REPORT_IS_FAR;
    if (!gate_has_passed(shard, self->record->output_stage) ||
        (shard->border && !list_is_empty(&self->record->in_stage)))
        own->handler |= REPORT_IS_UNCOMMITTED;
    const uint64_t caller = own->to, id = own->token;
    struct envelope_list all = envelopes_cut(&self->reports, NULL);
    envelopes_append(&all, own);
    for (struct envelope *each = all.first; each; each = each->next) {
        each->to = caller;
        each->token = id;
    }
    return all;
}

/* Nothing orders two nodes' commits, so another node hears only of what is on the disk. */
static void answer_caller(struct shard *shard, struct envelope_list reports,
                          struct envelope *answer) {
    bool must_wait = id_is_far(shard->shared, reports.first->to) &&
                     reports_summary(reports) & REPORT_IS_UNCOMMITTED;
    passage all = {must_wait ? store_next_round(shard->records->shared->store) : 0,
                   .output = reports};
    for (struct envelope *each = reports.first; must_wait && each; each = each->next) {
        each->handler &= (uint16_t)~REPORT_IS_UNCOMMITTED;
        all.bytes += envelope_bytes(each);
    }
    envelopes_append(&all.output, answer);
    gate_enter(shard, NULL, all);
}

static void join(struct shard *shard, struct record *record, const struct envelope *call) {
    struct actor_extras *extras = actor_extras(shard, record->actor);
    extras->transaction = call->token;
    if (!extras->joined_by) extras->joined_by = call->from;
    if (record->open_reports++ == 0) record->membership = ++shard->records->last_membership;
    if (!(call->tier & TIER_IS_FAR) || extras->is_far_member) return;
    extras->is_far_member = true;
    record->joined_at = shard_now(shard);
    record->joined_era = shard->records->tenure->era;
    list_append(&shard->records->tenure->far_members, &record->in_far_members);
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
    join(shard, record, call);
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

    if (answer && status != TYD_OK) envelope_free(shard, answer);
    bool is_answered = answer && status == TYD_OK;
    if (is_answered) answer->status = status_on_wire(status_for_game(answer->status));
    struct envelope *closing = request_close(shard, call, status, is_answered);
    answer_caller(shard, reports_for_caller(shard, self, report), is_answered ? answer : closing);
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
    if (!extras || extras->transaction != order->token || !extras->is_paused ||
        !extras->record->layers)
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

static void leave(struct shard *shard, struct record *record) {
    struct actor_extras *extras = actor_extras(shard, record->actor);
    record->undone_with = TYD_OK;
    extras->transaction = extras->joined_by = 0;
    extras->is_far_member = false;
    list_remove(&record->in_far_members);
}

/* It holds the old code until it has had a turn. */
static void nudge_if_outdated(struct shard *shard, struct actor *actor) {
    if (actor_is_outdated(shard, actor) && !(actor->flags & ACTOR_ENDING))
        record_nudge(shard, actor);
}

void member_give_up(struct shard *shard, struct record *record) {
    bool has_changed = false;
    while (record->layers) {
        has_changed |= record->layers->before.level == CHANGED;
        send_answers(shard, record, undo_layer(shard, record, TYD_TIMEOUT));
    }
    record->open_reports = 0;
    leave(shard, record);
    counter_add(&shard->metrics.far_members_lost, 1);
    if (has_changed) {
        record->is_broken = true;
        record->has_lazy_changes = false;
        actor_stop(shard, record->actor);
        record_nudge(shard, record->actor); /* what was committed may have started a timer */
    } else {
        nudge_if_outdated(shard, record->actor);
    }
    pause_end_if_free(shard, record);
}

tyd_status member_receive_decision(struct shard *shard, struct actor *actor,
                                   struct envelope *decision) {
    struct record *record = actor_record(shard, actor);
    uint64_t round = decision->from;
    if (!record || actor_extras(shard, actor)->transaction != decision->token ||
        record->open_reports == 0 || record->membership != decision->opcode) {
        CHECK(shard->border); /* it has been given up */
        return TYD_TIMEOUT;
    }
    if (!record->undone_with) record->undone_with = decision->status;
    envelope_free(shard, decision);
    if (--record->open_reports > 0) return TYD_OK;
    while (record->undone_with && record->layers)
        send_answers(shard, record, undo_layer(shard, record, record->undone_with));
    commit_layers(shard, record, round);
    leave(shard, record);
    if (record->is_save_overdue) record->is_save_overdue = !snapshot_save_lazily(shard, record);
    nudge_if_outdated(shard, actor);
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
