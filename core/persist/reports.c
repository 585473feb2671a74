/* Gathers reports, and sends the decisions. */
#include "persist/reports.h"

#include "persist/gate.h"
#include "request/await.h"
#include "store/batch.h"

_Static_assert((int)ERA_CHECK_SIZE <= INLINE_BODY_MAX, "a report needs no memory for it");

void reports_add(struct transaction *self, struct envelope *report) {
    envelopes_append(&self->reports, report);
    self->steps++;
    self->change_bytes += envelope_body(report).size;
    self->has_members |= report->from != 0;
    if (!self->output.doom) self->output.doom = report->status;
}

unsigned reports_summary(struct envelope_list reports) {
    unsigned all = 0;
    for (const struct envelope *each = reports.first; each; each = each->next) all |= each->handler;
    return all;
}

void reports_pack(struct envelope_list reports, bool checks_reads, tyd_writer *packed) {
    for (const struct envelope *each = reports.first; each; each = each->next) {
        if (checks_reads || !(each->handler & REPORT_READS_KEY))
            tyd_write_bytes(packed, envelope_body(each));
    }
}

static void decide(struct shard *shard, struct envelope *report, tyd_status outcome,
                   uint64_t round) {
    if (!report->from) {
        envelope_free(shard, report);
        return;
    }
    envelope_drop_body(&shard->heap, report);
    *report = (struct envelope){.kind = KIND_DECISION,
                                .to = report->from,
                                .from = round,
                                .token = report->token,
                                .opcode = report->opcode,
                                .status = status_on_wire(outcome)};
    if (!round || !id_is_far(shard->shared, report->to)) {
        dispatch(shard, report);
        return;
    }
    /* Another node can't wait for this one's rounds, so the decision does. */
    passage decision = {round, .bytes = sizeof *report};
    report->from = 0;
    envelopes_append(&decision.output, report);
    gate_enter(shard, NULL, decision);
}

void reports_decide(struct shard *shard, struct transaction *self, tyd_status outcome,
                    uint64_t round) {
    for (struct envelope *each; (each = envelopes_take(&self->reports));)
        decide(shard, each, outcome, round);
    self->steps = 0;
    self->change_bytes = 0;
    self->holds_until = 0;
    self->has_members = false;
}

static void drop_changes(struct shard *shard, struct envelope *report) {
    char era[ERA_CHECK_SIZE];
    size_t kept = report->handler & REPORT_IS_FAR ? sizeof era : 0;
    memcpy(era, envelope_body(report).data, kept);
    envelope_drop_body(&shard->heap, report);
    envelope_set_body(&shard->heap, report, tyd_bytes_of(era, kept));
    report->handler &= REPORT_IS_UNCOMMITTED | REPORT_CHECKS_READS | REPORT_IS_FAR;
    report->handler |= REPORT_IS_TAKEN_BACK;
}

/* What was read has had its effect on the handler, so it is still checked. */
void reports_take_back(tyd_ctx *ctx, struct envelope *mark) {
    struct transaction *self = transaction_of(ctx);
    for (struct envelope *each = mark ? mark->next : self->reports.first;
         each && !self->output.doom; each = each->next) {
        if (each->handler & (REPORT_IS_TAKEN_BACK | REPORT_READS_KEY)) continue;
        if (each->from)
            self->output.doom =
                await_exchange(ctx, (struct exchange){KIND_TAKE_BACK, .to = each->from});
        self->change_bytes -= envelope_body(each).size;
        drop_changes(ctx->shard, each);
        self->change_bytes += envelope_body(each).size;
    }
}

tyd_status reports_receive(struct shard *shard, struct actor *actor, struct envelope *report) {
    struct fiber *fiber = waiting_fiber(shard, actor);
    if (!fiber || fiber->wait.token != report->token) return TYD_TIMEOUT;
    reports_add(transaction_of(&fiber->ctx), report);
    return TYD_OK;
}

void reports_bounce(struct shard *shard, struct envelope *report, tyd_status reason) {
    decide(shard, report, TYD_CANCELLED, 0);
}
