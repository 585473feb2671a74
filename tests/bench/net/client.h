/* What load clients share: connections to the server at `address=`, and the CPU time of the process
 * `server=`. */
#pragma once

#include <tickyard/base.h>

/* As bench_begin. With the argument `transport=tls`, all that follows speaks TLS 1.3. */
void client_begin(int argc, char **argv);

/* The first returns a bare socket. The second sends all their hellos, and then ends each handshake.
 */
int client_dial(const char *text);
void client_greet_all(const int *sockets, size_t count);

/* The first sends all. The second waits for some, and returns their size. */
void client_send(int socket, const void *bytes, size_t size);
size_t client_receive(int socket, void *into, size_t room);

/* Returns a blocking socket, which `poller` reports as `user` when it can be read. */
int client_connect(int poller, void *user);

/* Frames with no body. A call waits for its reply, which must be a success. */
void client_send_empty(int socket, uint16_t opcode, uint32_t request);
void client_take_empty(int socket, uint16_t opcode);
void client_call_empty(int socket, uint16_t opcode);
int client_connect_and_call(uint16_t opcode);

/* User and system time of all its threads. That is exact only for threads that are asleep, so call
 * this with nothing in flight; it waits a moment for the server to settle. */
tyd_duration client_server_cpu(void);
