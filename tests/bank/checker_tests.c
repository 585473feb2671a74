/* The checker passes good histories, and names the fault in each bad one. */
#include <criterion/criterion.h>
#include <string.h>

#include "history.h"

enum { A, B, C };

#define MOVE(opcode, from, to, gold, sent, ended, status) \
    { opcode, from, to, gold, sent, ended, true, status }
#define DONE(...) MOVE(__VA_ARGS__, TYD_OK)
#define REFUSED(...) MOVE(__VA_ARGS__, TYD_REFUSED)
#define UNANSWERED(opcode, from, to, gold, sent, crash) \
    { opcode, from, to, gold, sent, crash, false, TYD_OK }
#define READ(account, gold, sent, ended) DONE(OP_BALANCE, account, 0, gold, sent, ended)

static verdict judge(const operation *operations, size_t size, balances last) {
    history made = {balances_at_first(), .count = size / sizeof *operations};
    memcpy(made.operations, operations, size);
    return history_judge(&made, &last).verdict;
}

/* The three numbers are the last balances. */
#define EXPECT(wanted, a, b, c, ...)                         \
    do {                                                     \
        const operation all[] = {__VA_ARGS__};               \
        balances last = {{a, b, c, FIRST_GOLD, FIRST_GOLD}}; \
        cr_assert_eq(judge(all, sizeof all, last), wanted);  \
    } while (0)

Test(checker, finds_gold_made_or_lost) {
    EXPECT(SERIALISABLE, 900, 1100, 1000, DONE(OP_GIVE, A, B, 100, 1, 2));
    EXPECT(TOTAL_CHANGED, 900, 1000, 1000, DONE(OP_GIVE, A, B, 100, 1, 2));
    EXPECT(TOTAL_CHANGED, 900, 1200, 1000, DONE(OP_GIVE, A, B, 100, 1, 2));
    EXPECT(TOTAL_CHANGED, 1000, 1100, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2));
}

Test(checker, finds_an_acknowledged_change_lost_or_repeated) {
    EXPECT(CHANGES_DIFFER, 1000, 1000, 1000, DONE(OP_TRANSFER, A, B, 100, 1, 2));
    EXPECT(CHANGES_DIFFER, 800, 1200, 1000, DONE(OP_TRANSFER, A, B, 100, 1, 2));
    EXPECT(CHANGES_DIFFER, 900, 1000, 1100, DONE(OP_TRANSFER, A, B, 100, 1, 2));
}

Test(checker, finds_a_change_made_after_an_error) {
    EXPECT(SERIALISABLE, 1000, 1000, 1000, MOVE(OP_PAY, A, B, 100, 1, 2, TYD_STORE_FAILED));
    EXPECT(CHANGES_DIFFER, 900, 1100, 1000, MOVE(OP_PAY, A, B, 100, 1, 2, TYD_STORE_FAILED));
    EXPECT(CHANGES_DIFFER, 900, 1100, 1000, REFUSED(OP_PAY, A, B, 100, 1, 2));
}

Test(checker, lets_an_unanswered_change_happen_at_most_once) {
    EXPECT(SERIALISABLE, 1000, 1000, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2));
    EXPECT(SERIALISABLE, 900, 1100, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2));
    EXPECT(CHANGES_DIFFER, 800, 1200, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2));
    EXPECT(CHANGES_DIFFER, 950, 1050, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2));
}

Test(checker, finds_an_answer_that_told_of_what_a_crash_took_back) {
    EXPECT(SERIALISABLE, 900, 1100, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 4), READ(B, 1100, 2, 3));
    EXPECT(NO_ORDER, 1000, 1000, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 4), READ(B, 1100, 2, 3));
    EXPECT(NO_ORDER, 1000, 1000, 1000, UNANSWERED(OP_PAY, A, B, 600, 1, 4),
           REFUSED(OP_PAY, A, C, 600, 2, 3));
}

Test(checker, finds_a_change_made_after_the_crash_that_ended_it) {
    EXPECT(NO_ORDER, 900, 1100, 1000, UNANSWERED(OP_PAY, A, B, 100, 1, 2), READ(A, 1000, 3, 4));
    EXPECT(SERIALISABLE, 900, 1100, 1000, UNANSWERED(OP_GIVE, A, B, 100, 1, 2),
           READ(B, 1000, 3, 4));
}

Test(checker, keeps_to_real_time) {
    EXPECT(SERIALISABLE, 900, 1100, 1000, DONE(OP_PAY, A, B, 100, 1, 3), READ(B, 1000, 2, 4));
    EXPECT(NO_ORDER, 900, 1100, 1000, DONE(OP_PAY, A, B, 100, 1, 2), READ(B, 1000, 3, 4));
    EXPECT(NO_ORDER, 900, 1100, 1000, READ(B, 1100, 1, 2), DONE(OP_PAY, A, B, 100, 3, 4));
}

Test(checker, lets_only_a_gift_be_seen_half_done) {
    EXPECT(NO_ORDER, 900, 1100, 1000, DONE(OP_TRANSFER, A, B, 100, 1, 6), READ(A, 900, 2, 3),
           READ(B, 1000, 4, 5));
    EXPECT(SERIALISABLE, 900, 1100, 1000, DONE(OP_GIVE, A, B, 100, 1, 6), READ(A, 900, 2, 3),
           READ(B, 1000, 4, 5));
    EXPECT(NO_ORDER, 900, 1100, 1000, DONE(OP_GIVE, A, B, 100, 1, 6), READ(B, 1100, 2, 3),
           READ(A, 1000, 4, 5));
    EXPECT(NO_ORDER, 900, 1100, 1000, DONE(OP_GIVE, A, B, 100, 1, 2), READ(B, 1100, 3, 4),
           READ(B, 1000, 5, 6));
}

Test(checker, finds_an_overdraft_that_was_paid_back) {
    EXPECT(NO_ORDER, 300, 1100, 1600, DONE(OP_PAY, A, B, 600, 1, 3), DONE(OP_PAY, A, C, 600, 2, 4),
           DONE(OP_PAY, B, A, 500, 5, 6));
    EXPECT(SERIALISABLE, 300, 1100, 1600, DONE(OP_PAY, A, B, 600, 1, 4),
           DONE(OP_PAY, A, C, 600, 2, 5), DONE(OP_GIVE, B, A, 500, 3, 6));
}

Test(checker, finds_a_refusal_with_no_cause) {
    EXPECT(NO_ORDER, 1000, 1000, 1000, REFUSED(OP_GIVE, A, B, 1000, 1, 2));
    EXPECT(SERIALISABLE, 1000, 1000, 1000, REFUSED(OP_GIVE, A, B, 1001, 1, 2));
    EXPECT(NO_ORDER, 1000, 1000, 1000, REFUSED(OP_PAY, A, B, 600, 1, 3),
           REFUSED(OP_PAY, A, C, 600, 2, 4));
}

Test(checker, finds_two_readers_that_saw_opposite_orders) {
    EXPECT(NO_ORDER, 700, 1100, 1200, DONE(OP_PAY, A, B, 100, 1, 7), DONE(OP_PAY, A, C, 200, 2, 8),
           READ(A, 900, 3, 5), READ(A, 800, 4, 6));
    EXPECT(SERIALISABLE, 700, 1100, 1200, DONE(OP_PAY, A, B, 100, 1, 7),
           DONE(OP_PAY, A, C, 200, 2, 8), READ(A, 700, 3, 5), READ(A, 800, 4, 6));
}
