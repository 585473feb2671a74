/* Load for a bank on real sockets, in which the fate of every request can be told exactly.
 *
 * The accounts are in groups of five, each with its own history. Each of a group's ten pairs has
 * one move in flight, either way and of any kind, and an amount that is its own power of two. So no
 * two choices among the unanswered moves leave the same balances. */
#pragma once

#include "base/random.h"
#include "connection.h"
#include "history.h"

enum { GROUPS = 16, PAIRS = ACCOUNTS_MAX * (ACCOUNTS_MAX - 1) / 2, CONNECTIONS = 4 };

typedef struct {
    history history;
    balances audited;
    uint32_t shift; /* of the pairs' amounts, in this history */
} account_group;

typedef struct {
    random_source random;
    account_group groups[GROUPS];
    connection connections[CONNECTIONS];
    size_t open;     /* requests */
    size_t answers;  /* since the load began */
    bool is_loading; /* each answer is followed by a new request */

    uint64_t acknowledged[OP_PAY - OP_BALANCE + 1];
    uint64_t refusals;
    uint64_t unanswered_kept;
    uint64_t unanswered_dropped;
} traffic;

/* For a store that is new. */
void traffic_reset(traffic *self);

void traffic_connect(traffic *self, uint16_t port);

/* Returns after so many answers, with as many requests in flight as before. */
void traffic_load(traffic *self, size_t answers);

/* Waits for the answers to what is in flight. */
void traffic_finish(traffic *self);

/* Once the server has gone: takes what it had sent, and ends the other requests. */
void traffic_hang_up(traffic *self);

/* Reads the balances once all gifts have arrived, checks the histories, and begins new ones. */
void traffic_audit(traffic *self);

/* Prints the counts, and requires moves of each kind, and refusals. */
void traffic_report(const traffic *self);
