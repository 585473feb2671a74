/* The puppets of the stage, on a fleet whose network takes no time. */
#pragma once

#include "fleet.h"
#include "sim/wire.h"

/* A "locker" is persistent. It tells its node's number, runs a script, or says the number that it
 * is rung with. */
enum { OP_WHERE = 3000, OP_ACT, OP_RING, OP_USHER, OP_LOG_IN, OP_LOG_IN_FIRST, OP_PUSHED };

extern const tyd_module_def troupe_module;
extern const tyd_module_def gate_module; /* a login's body is its account */

/* A test may change the fleet's settings between these two. */
void troupe_open(void);
void troupe_start(size_t count);
void troupe_close(void);

/* Has the stage's calls, such as AS and connect_client, go to this node. */
void on_node(size_t index);

/* Makes a puppet on a node, and goes to that node. */
tyd_actor puppet_on(size_t index);

uint32_t number_of(size_t index);

/* A key whose locker is on this node. */
int64_t key_on(size_t index);

/* The number of the node that answers for a key, or a status made negative. */
int64_t ask_where(size_t from, int64_t key);

/* Has a locker run a script, by way of the first node. */
void act(int64_t key, script *function);

void expect_last(int opcode, tyd_status status);
