/* Addresses the cores, and shares the body. */
#include "event/fanout.h"

#include "message/ring_backlog.h"
#include "scheduler/notices.h"
#include "scheduler/output.h"

struct audiences *audiences_new(uint32_t core_count) {
    return calloc(1,
                  sizeof(struct audiences) + (size_t)TOPIC_HASHES * core_count * sizeof(uint32_t));
}

static uint32_t hash_of(audience whose, tyd_topic topic) {
    return hash_mix(topic.key + hash_mix(2U * topic.event + whose)) % TOPIC_HASHES;
}

uint32_t fanout_hash(const struct envelope *model) {
    bool is_event = model->kind == KIND_PUBLISH;
    return hash_of(is_event ? AUDIENCE_ACTORS : AUDIENCE_CLIENTS,
                   tyd_topic_of(is_event ? model->opcode : model->handler, model->token));
}

_Atomic uint32_t *fanout_counts_at(const struct shard *shard, uint32_t hash) {
    return &shard->events->audiences->by_topic[(size_t)hash * shard->shared->core_count];
}

_Atomic uint32_t *fanout_counts(const struct shard *shard, audience whose, tyd_topic topic) {
    return fanout_counts_at(shard, hash_of(whose, topic));
}

void fanout_note(struct shard *shard, audience whose, tyd_topic topic, uint64_t member) {
    if (UNLIKELY(shard->border))
        shard->wiring->cluster.note_audience(shard, hash_of(whose, topic),
                                             whose == AUDIENCE_ACTORS ? topic.event : 0, member);
}

static tyd_status address_cores(struct shard *shard, const _Atomic uint32_t *counts,
                                const struct envelope *model, struct envelope_list *envelopes,
                                size_t *count) {
    for (uint32_t core = 0; core < shard->shared->core_count; core++) {
        if (atomic_load(&counts[core]) == 0) continue;
        bool may_be_refused =
            core != shard->core && !model->is_patient && model->kind != KIND_PUBLISH;
        if (may_be_refused && link_is_full(&shard->rings, core)) return TYD_FULL;
        struct envelope *envelope = pool_take(&shard->envelopes);
        if (!envelope) return TYD_NO_MEMORY;
        *envelope = *model;
        envelope->to = core_id(shard, core);
        envelopes_append(envelopes, envelope);
        ++*count;
    }
    return TYD_OK;
}

static bool give_body(const struct envelope_list *envelopes, size_t count, tyd_bytes body) {
    struct shared_body *shared = NULL;
    if (count > 0 && body.size > INLINE_BODY_MAX && !(shared = shared_body_new(body, count)))
        return false;
    for (struct envelope *each = envelopes->first; each; each = each->next) {
        if (!shared) {
            envelope_fill_inside(each, body);
            continue;
        }
        each->size = BODY_IS_SHARED;
        each->body.outside.data = shared->data;
        each->body.outside.size = body.size;
        each->body.outside.share = &shared->shares[--count];
    }
    return true;
}

tyd_status fanout_send(struct shard *shard, const struct envelope *model, tyd_bytes body) {
    if (UNLIKELY(shard->is_stand_in)) return TYD_STOPPED;
    bool is_event = model->kind == KIND_PUBLISH;
    uint32_t hash = fanout_hash(model);
    const _Atomic uint32_t *counts = fanout_counts_at(shard, hash);
    struct envelope_list envelopes = {0};
    size_t count = 0;
    tyd_status status = address_cores(shard, counts, model, &envelopes, &count);
    if (status == TYD_OK && !give_body(&envelopes, count, body)) status = TYD_NO_MEMORY;
    for (struct envelope *each; (each = envelopes_take(&envelopes));) {
        if (status != TYD_OK) {
            envelope_free(shard, each);
        } else if (each->kind != KIND_PUBLISH || id_is_here(shard, each->to)) {
            dispatch(shard, each);
        } else if (!ring_backlog_send(&shard->rings, each)) {
            return_to_sender(shard, each, TYD_FULL);
        }
    }
    if (status != TYD_OK) return count_undelivered(shard, status);
    if (UNLIKELY(shard->border)) shard->wiring->cluster.fan_out(shard, hash, model, body);
    counter_add(is_event ? &shard->metrics.events_published : &shard->metrics.broadcasts, 1);
    return TYD_OK;
}

tyd_status fanout_output(tyd_ctx *ctx, const struct envelope *model, tyd_bytes body) {
    if (LIKELY(!ctx->output)) return fanout_send(ctx->shard, model, body);
    struct envelope *held =
        envelope_with(ctx->shard, model->kind, id_of(ctx->shard->place, 1, 0), model->opcode, body);
    if (held) {
        held->from = model->from;
        held->token = model->token;
        held->handler = model->handler;
        held->is_patient = model->is_patient;
    }
    return output_send(ctx, held);
}

void fanout_release(struct shard *shard, struct envelope *held) {
    struct envelope model = *held;
    model.size = 0;
    tyd_status status = fanout_send(shard, &model, envelope_body(held));
    if (status == TYD_OK) {
        envelope_free(shard, held);
    } else {
        send_notice(shard, held, status, 1);
    }
}
