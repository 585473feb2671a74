/* Judges the histories that another program has recorded, and prints how many of the unanswered
 * moves were kept and dropped. The input is native 64-bit integers. A history is its first and last
 * balances, a count, and then each operation's opcode, accounts, gold, times and status. One that
 * ended at 0 has no known outcome. */
#include "common/check.h"
#include "history.h"

static int64_t read_number(void) {
    int64_t number;
    CHECK(fread(&number, sizeof number, 1, stdin) == 1);
    return number;
}

static operation read_operation(void) {
    operation next = {.opcode = (uint16_t)read_number()};
    next.from = (uint32_t)read_number();
    next.to = (uint32_t)read_number();
    next.gold = read_number();
    next.sent_at = (uint64_t)read_number();
    next.ended_at = (uint64_t)read_number();
    next.status = (tyd_status)read_number();
    next.is_answered = next.ended_at != 0;
    if (!next.is_answered) next.ended_at = NEVER;
    CHECK(next.from < ACCOUNTS_MAX && next.to < ACCOUNTS_MAX);
    return next;
}

int main(void) {
    static history told;
    size_t kept = 0, dropped = 0;
    while (fread(&told.first, sizeof told.first, 1, stdin) == 1) {
        balances last;
        CHECK(fread(&last, sizeof last, 1, stdin) == 1);
        told.count = (size_t)read_number();
        CHECK(told.count <= OPERATIONS_MAX);
        for (size_t i = 0; i < told.count; i++) told.operations[i] = read_operation();
        judgement found = history_require(&told, &last);
        kept += found.unanswered_kept;
        dropped += found.unanswered_dropped;
    }
    printf("%zu %zu\n", kept, dropped);
    return 0;
}
