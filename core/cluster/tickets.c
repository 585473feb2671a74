/* Opens, closes and fails tickets. */
#include "cluster/tickets.h"

#include "cluster/inbox.h"

/* A registry's item. A client has one with no token, for the credit of all its frames. */
struct ticket {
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
} ticket_key;

static ticket_key key_of(uint32_t answer, uint64_t asker, uint64_t token) {
    uint64_t mixed = hash_mix(token + hash_mix(answer));
    return (ticket_key){(uint32_t)(mixed >> 32), asker ^ mixed};
}

static uint32_t answer_to(const parcel_head *request) {
    return answer_kind(&(struct envelope){.kind = (uint8_t)request->kind});
}

void tickets_prepare(struct peer *peer) {
    registry_init(&peer->tickets, sizeof(struct ticket), 0);
}

static bool add(struct peer *peer, const parcel_head *request, uint64_t token, uint32_t count) {
    ticket_key key = key_of(answer_to(request), request->from, token);
    struct ticket *ticket = registry_get(&peer->tickets, &peer->by_request, key.scope, key.key);
    if (ticket) count += ticket->count;
    if (!ticket) ticket = registry_put(&peer->tickets, &peer->by_request, key.scope, key.key);
    if (!ticket) return false;
    *ticket = (struct ticket){ticket->generation,
                              count,
                              request->from,
                              token,
                              request->to,
                              request->opcode,
                              (uint8_t)answer_to(request),
                              .is_watch = request->kind == KIND_WATCH};
    return true;
}

static uint32_t count_of(const struct peer *peer, ticket_key key) {
    const struct ticket *ticket =
        registry_get(&peer->tickets, &peer->by_request, key.scope, key.key);
    return ticket ? ticket->count : 0;
}

/* Returns how much of `count` there was. */
static uint32_t take(struct peer *peer, ticket_key key, uint32_t count) {
    struct ticket *ticket = registry_get(&peer->tickets, &peer->by_request, key.scope, key.key);
    if (!ticket) return 0;
    count = MIN(count, ticket->count);
    if (!(ticket->count -= count))
        registry_erase(&peer->tickets, &peer->by_request, key.scope, key.key);
    return count;
}

bool tickets_note_sent(struct peer *peer, const parcel *one) {
    const parcel_head *head = &one->head;
    if (head->type != PARCEL_ENVELOPE || head->way != WAY_OUT) return true;
    if (head->kind == KIND_UNWATCH) take(peer, key_of(KIND_REPLY, head->from, head->token), 1);
    if (head->kind == KIND_WITHDRAW && head->status == TYD_OK)
        take(peer, key_of(KIND_RETURN, head->from, head->token), 1);
    if (!kind_has_ticket(head->kind)) return true;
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
    ticket_key own = key_of(answer_to(head), head->from, head->token);
    ticket_key credit = key_of(KIND_RESPONSE, head->from, 0);
    uint32_t cost = head->kind == KIND_FRAME ? frame_cost(one->body.size) : 0;
    if ((head->token && !count_of(peer, own)) || (cost && count_of(peer, credit) < cost))
        return false;
    if (head->token) take(peer, own, 1);
    if (cost) take(peer, credit, cost);
    return true;
}

bool tickets_note_arrived(struct peer *peer, parcel *one) {
    parcel_head *head = &one->head;
    if (head->way == WAY_BACK) return !kind_has_ticket(head->kind) || take_returned(peer, one);
    if (head->kind == KIND_RESPONSE) return take_response(peer, head);
    take(peer, key_of(head->kind, head->to, head->token), 1);
    return true; /* an actor's core knows a late answer */
}

static void answer(struct cluster *self, const struct ticket *ticket) {
    parcel one = parcel_of(PARCEL_ENVELOPE, ticket->token, TYD_NO_BODY);
    one.head.kind = ticket->answer;
    one.head.to = ticket->asker;
    one.head.from = ticket->asked;
    one.head.opcode = ticket->opcode;
    one.head.status = ticket->is_watch ? TYD_STOPPED : TYD_TIMEOUT;
    if (!ticket->token) one.head.token = response_token(0, ticket->count);
    for (uint32_t left = ticket->token ? ticket->count : 1; left > 0; left--)
        inbox_route(self, &one);
}

void tickets_fail(struct cluster *self, struct peer *peer, bool has_gone) {
    REGISTRY_FOR_EACH (each, &peer->tickets, const struct ticket) {
        if (each->is_watch && !has_gone) continue;
        answer(self, each);
        take(peer, key_of(each->answer, each->asker, each->token), UINT32_MAX);
    }
    inboxes_announce(self);
}
