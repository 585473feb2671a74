/* What the peers' servers share with `tickyard run`: a port on loopback, and the ready line. */
#pragma once

/* Returns a non-blocking listener whose connections have TCP_NODELAY, and prints where it is. */
int server_listen(void);
