/* What load clients share: connections to the server at `address=`, and the CPU time of the process
 * `server=`. */
#pragma once

#include <tickyard/base.h>

/* Returns a blocking socket, which `poller` reports as `user` when it can be read. */
int client_connect(int poller, void *user);

/* Frames with no body. A call waits for its reply, which must be a success. */
void client_send_empty(int socket, uint16_t opcode, uint32_t request);
void client_call_empty(int socket, uint16_t opcode);
int client_connect_and_call(uint16_t opcode);

/* User and system time of all its threads. That is exact only for threads that are asleep, so call
 * this with nothing in flight; it waits a moment for the server to settle. */
tyd_duration client_server_cpu(void);
