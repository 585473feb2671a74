/* Records a history, and prints one that is wrong. */
#include "history.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/check.h"

balances balances_at_first(void) {
    balances all;
    for (size_t i = 0; i < ACCOUNTS_MAX; i++) all.gold[i] = FIRST_GOLD;
    return all;
}

int64_t balances_total(const balances *self) {
    int64_t total = 0;
    for (size_t i = 0; i < ACCOUNTS_MAX; i++) total += self->gold[i];
    return total;
}

size_t history_send(history *self, operation sent) {
    CHECK(self->count < OPERATIONS_MAX);
    sent.sent_at = ++self->now;
    sent.ended_at = NEVER;
    self->operations[self->count] = sent;
    return self->count++;
}

void history_answer(history *self, size_t index, tyd_status status, tyd_bytes body) {
    CHECK(index < self->count && self->operations[index].ended_at == NEVER);
    operation *answered = &self->operations[index];
    answered->ended_at = ++self->now;
    answered->is_answered = true;
    answered->status = status;
    tyd_reader reader = tyd_reader_of(body);
    if (answered->opcode == OP_BALANCE && status == TYD_OK) answered->gold = tyd_read_i64(&reader);
    CHECK(reader.status == TYD_OK && reader.left == 0);
}

size_t history_count_open(const history *self) {
    size_t open = 0;
    for (size_t i = 0; i < self->count; i++) open += self->operations[i].ended_at == NEVER;
    return open;
}

void history_crash(history *self, uint64_t moment) {
    while (self->count > 0 && self->operations[self->count - 1].sent_at > moment) self->count--;
    self->now = moment + 1;
    for (operation *each = self->operations; each < self->operations + self->count; each++) {
        if (each->ended_at <= moment) continue;
        each->ended_at = self->now;
        each->is_answered = false;
        each->status = TYD_OK;
    }
}

tyd_bytes operation_body(const operation *self, uint32_t base, char room[ORDER_SIZE]) {
    tyd_writer body = tyd_writer_of(room, ORDER_SIZE);
    tyd_write_u32(&body, base + self->from);
    if (self->opcode != OP_BALANCE) {
        tyd_write_u32(&body, base + self->to);
        tyd_write_u32(&body, (uint32_t)self->gold);
    }
    return tyd_written(&body);
}

static void print_balances(const char *title, const balances *all) {
    fputs(title, stderr);
    for (size_t i = 0; i < ACCOUNTS_MAX; i++) fprintf(stderr, " %" PRId64, all->gold[i]);
    fputc('\n', stderr);
}

static void print_operation(const operation *self) {
    static const char *const names[] = {"balance", "transfer", "give", "pay"};
    fprintf(stderr, "%4" PRIu64 " to %4" PRId64 ": %s %u", self->sent_at, (int64_t)self->ended_at,
            names[self->opcode - OP_BALANCE], self->from);
    if (self->opcode != OP_BALANCE) fprintf(stderr, " to %u", self->to);
    fprintf(stderr, ", %" PRId64 " gold: %s\n", self->gold,
            self->is_answered ? tyd_status_text(self->status) : "no answer");
}

void history_print(const history *self) {
    print_balances("at first:", &self->first);
    for (size_t i = 0; i < self->count; i++) print_operation(&self->operations[i]);
}

judgement history_require(const history *self, const balances *last) {
    static const char *const faults[] = {
        [TOTAL_CHANGED] = "gold was made or lost",
        [CHANGES_DIFFER] = "a change was lost, repeated, or made though it was refused",
        [NO_ORDER] = "no order of the operations explains their answers"};
    judgement found = history_judge(self, last);
    if (found.verdict == SERIALISABLE) return found;
    history_print(self);
    print_balances("at last:", last);
    fprintf(stderr, "%s\n", faults[found.verdict]);
    abort();
}
