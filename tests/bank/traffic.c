/* Keeps requests in flight, records them, and checks them against the balances. */
#include "traffic.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "common/check.h"

/* A request's number has its group, its slot and its place in the history. The slots are the pairs,
 * and then the readers. */
enum { READERS = 2, SLOTS = PAIRS + READERS };

static uint32_t draw(traffic *self, uint64_t bound) {
    return (uint32_t)random_below(&self->random, bound);
}

static void begin_history(traffic *self, account_group *group, balances first) {
    group->history.first = first;
    group->history.count = 0;
    group->shift = draw(self, PAIRS);
}

void traffic_reset(traffic *self) {
    for (size_t i = 0; i < GROUPS; i++) begin_history(self, &self->groups[i], balances_at_first());
}

void traffic_connect(traffic *self, uint16_t port) {
    for (size_t i = 0; i < CONNECTIONS; i++) connection_open(&self->connections[i], port);
}

static void queue(traffic *self, uint32_t group, const operation *next, uint32_t request) {
    char room[ORDER_SIZE];
    tyd_bytes body = operation_body(next, group * ACCOUNTS_MAX, room);
    connection_queue(&self->connections[draw(self, CONNECTIONS)],
                     (tyd_frame){next->opcode, 0, request, body});
    self->open++;
}

static operation draw_operation(traffic *self, const account_group *group, uint32_t slot) {
    if (slot >= PAIRS) return (operation){OP_BALANCE, .from = draw(self, ACCOUNTS_MAX)};
    uint32_t ends[] = {slot % ACCOUNTS_MAX, (slot + 1 + slot / ACCOUNTS_MAX) % ACCOUNTS_MAX};
    uint32_t way = draw(self, 2);
    return (operation){(uint16_t)(OP_TRANSFER + draw(self, 3)), ends[way], ends[!way],
                       .gold = 1 << (slot + group->shift) % PAIRS};
}

static void fill_slot(traffic *self, uint32_t number, uint32_t slot) {
    account_group *group = &self->groups[number];
    if (group->history.count == OPERATIONS_MAX) return;
    operation next = draw_operation(self, group, slot);
    uint32_t index = (uint32_t)history_send(&group->history, next);
    queue(self, number, &next, 1 + (index * SLOTS + slot) * GROUPS + number);
}

static void take_answer(void *context, const tyd_frame *answer) {
    traffic *self = context;
    uint32_t request = answer->request - 1, group = request % GROUPS;
    history_answer(&self->groups[group].history, request / GROUPS / SLOTS, answer->status,
                   answer->body);
    if (answer->status == TYD_OK) {
        self->acknowledged[answer->opcode - OP_BALANCE]++;
    } else {
        CHECK(answer->status == TYD_REFUSED && answer->opcode != OP_BALANCE);
        self->refusals++;
    }
    self->open--;
    self->answers++;
    if (self->is_loading) fill_slot(self, group, request / GROUPS % SLOTS);
}

static void exchange(traffic *self, answer_fn *take) {
    CHECK(connections_exchange(self->connections, CONNECTIONS, take, self) == CONNECTIONS);
}

void traffic_load(traffic *self, size_t answers) {
    self->answers = 0;
    self->is_loading = true;
    for (uint32_t i = 0; i < GROUPS * SLOTS; i++) fill_slot(self, i % GROUPS, i / GROUPS);
    while (self->answers < answers && self->open > 0) exchange(self, take_answer);
    for (size_t i = 0; i < CONNECTIONS; i++) connection_flush(&self->connections[i]);
    self->is_loading = false;
}

void traffic_finish(traffic *self) {
    while (self->open > 0) exchange(self, take_answer);
}

void traffic_hang_up(traffic *self) {
    while (connections_exchange(self->connections, CONNECTIONS, take_answer, self) > 0) continue;
    for (account_group *each = self->groups; each < self->groups + GROUPS; each++)
        history_crash(&each->history, each->history.now);
    self->open = 0;
}

static void ask_balance(traffic *self, uint32_t account) {
    queue(self, 0, &(operation){OP_BALANCE, .from = account}, 1 + account);
}

static void take_balance(void *context, const tyd_frame *answer) {
    traffic *self = context;
    uint32_t account = answer->request - 1;
    self->open--;
    CHECK(account < GROUPS * ACCOUNTS_MAX && answer->status == TYD_OK);
    tyd_reader body = tyd_reader_of(answer->body);
    self->groups[account / ACCOUNTS_MAX].audited.gold[account % ACCOUNTS_MAX] = tyd_read_i64(&body);
}

/* With no load, balances only grow, so they are final once the total is whole. Gold that is lost
 * for good uses up the patience, and a gift that comes twice spoils the next history. */
void traffic_audit(traffic *self) {
    tyd_time deadline = clock_monotonic() + TYD_MS(PATIENCE_MS);
    for (bool is_short = true; is_short && clock_monotonic() < deadline;) {
        for (uint32_t account = 0; account < GROUPS * ACCOUNTS_MAX; account++)
            ask_balance(self, account);
        while (self->open > 0) exchange(self, take_balance);
        is_short = false;
        for (size_t i = 0; i < GROUPS; i++)
            is_short |= balances_total(&self->groups[i].audited) < ACCOUNTS_MAX * FIRST_GOLD;
    }
    for (account_group *each = self->groups; each < self->groups + GROUPS; each++) {
        judgement found = history_require(&each->history, &each->audited);
        self->unanswered_kept += found.unanswered_kept;
        self->unanswered_dropped += found.unanswered_dropped;
        begin_history(self, each, each->audited);
    }
}

void traffic_report(const traffic *self) {
    const uint64_t *done = self->acknowledged;
    printf("%" PRIu64 " balances read, %" PRIu64 " transfers, %" PRIu64 " gifts, %" PRIu64
           " payments, %" PRIu64 " refusals\n",
           done[0], done[1], done[2], done[3], self->refusals);
    fflush(stdout);
    CHECK(done[0] && done[1] && done[2] && done[3] && self->refusals);
}
