/* Wraps envelopes, and sends those that have another node's id. */
#include "cluster/packing.h"

#include "cluster/outbox.h"
#include "cluster/receipts.h"
#include "scheduler/delivery.h"

static void write_type(const struct shard *shard, uint16_t index, tyd_writer *writer) {
    const char *name = shard->catalog->types[index]->name;
    tyd_write_bytes(writer, tyd_bytes_of(name, strlen(name) + 1));
}

static void write_label(const struct envelope *mail, tyd_writer *writer) {
    mail_label label = mail_label_of(mail);
    tyd_write_u64(writer, label.number);
    tyd_write_u64(writer, label.stamp);
    tyd_write_u8(writer, label.is_ask);
    tyd_write_u64(writer, label.name_hash);
}

parcel packing_wrap(struct shard *shard, const struct envelope *envelope, char room[EXTRA_MAX]) {
    const uint8_t kind = envelope->kind;
    tyd_writer extra = tyd_writer_of(room, EXTRA_MAX);
    if (kind == KIND_SPAWN) write_type(shard, envelope->opcode, &extra);
    if (kind == KIND_BIND) write_type(shard, envelope->handler, &extra);
    char key[RECORD_KEY_MAX];
    if (kind == KIND_BIND) tyd_write_bytes(&extra, directory_key_of(shard, envelope->token, key));
    if (kind == KIND_MAIL) write_label(envelope, &extra);
    if (kind == KIND_INNER_CALL) tyd_write_u64(&extra, shard->border->view.version);
    if (kind_is_counted(kind))
        tyd_write_bytes(&extra, directory_key_of(shard, envelope->from, key));
    return (parcel){{.bucket = NO_BUCKET,
                     .opcode = envelope->opcode,
                     .status = envelope->status,
                     .handler = envelope->handler,
                     .kind = kind == KIND_POST ? KIND_SEND : kind,
                     .to = envelope->to,
                     .from = envelope->from,
                     .token = envelope->token},
                    .extra = tyd_written(&extra),
                    .body = kind == KIND_MAIL ? mail_body(envelope) : envelope_body(envelope)};
}

void packing_finish(struct shard *shard, struct envelope *envelope) {
    if (envelope->kind == KIND_MAIL) mail_pass_on(shard, envelope);
    envelope_free(shard, envelope);
}

uint32_t packing_far_origin(const struct shard *shard, const struct envelope *envelope) {
    const uint8_t kind = envelope->kind;
    bool keeps_to_requests = kind == KIND_SEND || kind == KIND_WITHDRAW || kind == KIND_UNWATCH ||
                             kind_has_receipt(kind);
    return keeps_to_requests && id_is_far(shard->shared, envelope->from) ? id_node(envelope->from)
                                                                         : 0;
}

tyd_status packing_foresee(struct shard *shard, uint64_t to, bool is_patient) {
    return outbox_check(shard, id_node(to), is_patient);
}

/* A line of heirs is not cut short across nodes, where messages on the long way can't be held. */
static void end_trace(struct shard *shard, struct envelope *trace) {
    *trace = (struct envelope){.kind = KIND_HEIR_NEWS, .to = trace->from, .from = trace->to};
    dispatch(shard, trace);
}

/* A request fails at once, but all else waits for the link to work again. */
static tyd_status check_way(struct shard *shard, uint32_t node, const struct envelope *envelope) {
    tyd_status status = outbox_check(shard, node, true);
    bool must_arrive = !kind_has_receipt(envelope->kind) || envelope->kind == KIND_WATCH;
    return status == TYD_UNAVAILABLE && must_arrive ? TYD_OK : status;
}

void packing_send(struct shard *shard, struct envelope *envelope) {
    if (envelope->kind == KIND_UNPIN || envelope->kind == KIND_TRACE) {
        (envelope->kind == KIND_UNPIN ? directory_discard_unpin : end_trace)(shard, envelope);
        return;
    }
    uint32_t asker_node = packing_far_origin(shard, envelope);
    uint32_t node = asker_node ? asker_node : id_node(envelope->to);
    tyd_status status = check_way(shard, node, envelope);
    if (status != TYD_OK) {
        return_to_sender(shard, envelope, status);
        return;
    }
    char room[EXTRA_MAX];
    parcel one = packing_wrap(shard, envelope, room);
    one.head.way = asker_node ? WAY_BACK : WAY_OUT;
    outbox_put(shard, node, &one);
    packing_finish(shard, envelope);
}
