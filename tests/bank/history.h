/* What clients have asked of a few accounts and been told, and whether a bank could have done that
 * one step at a time. */
#pragma once

#include <stdio.h>
#include <tickyard/body.h>

enum { OP_BALANCE = 210, OP_TRANSFER, OP_GIVE, OP_PAY };
enum { FIRST_GOLD = 1000, ORDER_SIZE = 12, ACCOUNTS_MAX = 5, OPERATIONS_MAX = 512 };

#define NEVER UINT64_MAX

/* Its times are counts of the history's events. */
typedef struct {
    uint16_t opcode;
    uint32_t from; /* or the account that is read */
    uint32_t to;
    int64_t gold; /* that is to move, or that was read */
    uint64_t sent_at;
    uint64_t ended_at; /* by its answer or a crash, or NEVER */
    bool is_answered;
    tyd_status
        status; /* TYD_REFUSED means too little gold. Any other error, that nothing happened */
} operation;

typedef struct {
    int64_t gold[ACCOUNTS_MAX];
} balances;

typedef struct {
    balances first;
    uint64_t now;
    size_t count;
    operation operations[OPERATIONS_MAX]; /* in the order that they were sent */
} history;

balances balances_at_first(void);
int64_t balances_total(const balances *self);

/* Returns its index. */
size_t history_send(history *self, operation sent);
void history_answer(history *self, size_t index, tyd_status status, tyd_bytes body);
size_t history_count_open(const history *self);
void history_print(const history *self);

/* Forgets what came after `moment`, and ends what was open then. */
void history_crash(history *self, uint64_t moment);

/* The body of a request, for accounts whose numbers start at `base`. */
tyd_bytes operation_body(const operation *self, uint32_t base, char room[ORDER_SIZE]);

typedef enum {
    SERIALISABLE,
    TOTAL_CHANGED,
    CHANGES_DIFFER, /* from those acknowledged, with any choice of the unanswered, once each */
    NO_ORDER,       /* that keeps to real time explains every answer */
} verdict;

typedef struct {
    verdict verdict;
    size_t unanswered_kept;
    size_t unanswered_dropped;
} judgement;

/* `last` is what the accounts have once every gift has arrived. */
judgement history_judge(const history *self, const balances *last);

/* The same, but it prints the history and aborts unless that is serialisable. */
judgement history_require(const history *self, const balances *last);
