/* Opens, closes and fails receipts. */
#include "cluster/receipts.h"

#include "cluster/inbox.h"

/* A registry's item. A client has one with no token, for the credit of all its frames. */
struct receipt {
    alignas(16) uint32_t generation;
    uint32_t count; /* of requests that have its token, or of credit */
    uint64_t asker;
    uint64_t token;
    uint64_t asked;
    uint16_t opcode;
    uint8_t answer; /* its kind */
    bool is_watch;
};

typedef struct {
    uint32_t scope;
    uint64_t key;
} receipt_key;

static receipt_key key_of(uint32_t answer, uint64_t asker, uint64_t token) {
    uint64_t mixed = hash_mix(token + hash_mix(answer));
    return (receipt_key){(uint32_t)(mixed >> 32), asker ^ mixed};
}

static uint32_t answer_to(const parcel_head *request) {
    return answer_kind(&(struct envelope){.kind = (uint8_t)request->kind});
}

void receipts_init(struct peer *peer) {
    registry_init(&peer->receipts, sizeof(struct receipt), 0);
}

static bool add(struct peer *peer, const parcel_head *request, uint64_t token, uint32_t count) {
    receipt_key key = key_of(answer_to(request), request->from, token);
    struct receipt *receipt = registry_get(&peer->receipts, &peer->by_request, key.scope, key.key);
    if (receipt) count += receipt->count;
    if (!receipt) receipt = registry_put(&peer->receipts, &peer->by_request, key.scope, key.key);
    if (!receipt) return false;
    *receipt = (struct receipt){receipt->generation,
                                count,
                                request->from,
                                token,
                                request->to,
                                request->opcode,
                                (uint8_t)answer_to(request),
                                .is_watch = request->kind == KIND_WATCH};
    return true;
}

static uint32_t count_of(const struct peer *peer, receipt_key key) {
    const struct receipt *receipt =
        registry_get(&peer->receipts, &peer->by_request, key.scope, key.key);
    return receipt ? receipt->count : 0;
}

/* Returns how much of `count` there was. */
static uint32_t take(struct peer *peer, receipt_key key, uint32_t count) {
    struct receipt *receipt = registry_get(&peer->receipts, &peer->by_request, key.scope, key.key);
    if (!receipt) return 0;
    count = MIN(count, receipt->count);
    if (!(receipt->count -= count))
        registry_erase(&peer->receipts, &peer->by_request, key.scope, key.key);
    return count;
}

bool receipts_note_sent(struct peer *peer, const parcel *one) {
    const parcel_head *head = &one->head;
    if (head->type != PARCEL_ENVELOPE || head->way != WAY_OUT) return true;
    if (head->kind == KIND_UNWATCH) take(peer, key_of(KIND_REPLY, head->from, head->token), 1);
    if (head->kind == KIND_WITHDRAW && head->status == TYD_OK)
        take(peer, key_of(KIND_RETURN, head->from, head->token), 1);
    if (!kind_has_receipt(head->kind)) return true;
    return (!head->token || add(peer, head, head->token, 1)) &&
           (head->kind != KIND_FRAME || add(peer, head, 0, frame_cost(one->body.size)));
}

static bool take_response(struct peer *peer, parcel_head *head) {
    uint32_t request = (uint32_t)head->token, credit = (uint32_t)(head->token >> 32);
    if (request && !take(peer, key_of(KIND_RESPONSE, head->to, request), 1)) request = 0;
    if (credit) credit = take(peer, key_of(KIND_RESPONSE, head->to, 0), credit);
    return (head->token = response_token(request, credit)) != 0;
}

static bool take_returned(struct peer *peer, const parcel *one) {
    const parcel_head *head = &one->head;
    receipt_key own = key_of(answer_to(head), head->from, head->token);
    receipt_key credit = key_of(KIND_RESPONSE, head->from, 0);
    uint32_t cost = head->kind == KIND_FRAME ? frame_cost(one->body.size) : 0;
    if ((head->token && !count_of(peer, own)) || (cost && count_of(peer, credit) < cost))
        return false;
    if (head->token) take(peer, own, 1);
    if (cost) take(peer, credit, cost);
    return true;
}

bool receipts_note_arrived(struct peer *peer, parcel *one) {
    parcel_head *head = &one->head;
    if (head->way == WAY_BACK) return !kind_has_receipt(head->kind) || take_returned(peer, one);
    if (head->kind == KIND_RESPONSE) return take_response(peer, head);
    take(peer, key_of(head->kind, head->to, head->token), 1);
    return true; /* an actor's core knows a late answer */
}

static void answer(struct cluster *self, const struct receipt *receipt) {
    parcel one = parcel_of(PARCEL_ENVELOPE, receipt->token, TYD_NO_BODY);
    one.head.kind = receipt->answer;
    one.head.to = receipt->asker;
    one.head.from = receipt->asked;
    one.head.opcode = receipt->opcode;
    one.head.status = receipt->is_watch ? TYD_STOPPED : TYD_TIMEOUT;
    if (!receipt->token) one.head.token = response_token(0, receipt->count);
    for (uint32_t left = receipt->token ? receipt->count : 1; left > 0; left--)
        inbox_route(self, &one);
}

void receipts_fail(struct cluster *self, struct peer *peer, bool has_gone) {
    REGISTRY_FOR_EACH (each, &peer->receipts, const struct receipt) {
        if (each->is_watch && !has_gone) continue;
        answer(self, each);
        take(peer, key_of(each->answer, each->asker, each->token), UINT32_MAX);
    }
    inboxes_announce(self);
}
