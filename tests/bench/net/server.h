/* What the peers' servers share with `tickyard run`: a port on loopback, and the ready line. */
#pragma once

#include <stdbool.h>

/* Returns a non-blocking listener whose connections have TCP_NODELAY, and prints where it is. */
int server_listen(void);

/* Listens, and calls `serve` for each client that can be read. It closes one if that is false. */
_Noreturn void server_poll(bool (*serve)(int client));
