/* The simulated back end: a virtual clock, and connections in memory whose reads and writes are cut
 * at random places. One thread runs all of it. */
#pragma once

#include "base/buffer.h"
#include "base/random.h"
#include "common/list.h"
#include "reactor/reactor.h"

/* What a connection holds for its client before the server must wait, as a kernel would. */
enum { SIMULATED_WINDOW = 256 << 10 };

struct simulated_connection {
    int fd;
    buffer to_server;
    buffer to_client;
    bool client_has_finished; /* it will send no more */
    bool client_has_reset;
    bool server_has_closed;
    struct socket *socket; /* while attached */
    struct simulated_reactor *reactor;
    list active; /* in its reactor's list while it may have an event */
};

/* Zero it, and set `now` and `random`. */
struct simulated_world {
    tyd_time now;
    tyd_duration wall_offset; /* the wall clock less `now` */
    random_source random;
    heap heap;
    struct simulated_connection **connections; /* a connection's fd is its index + 1 */
    size_t connection_count;
    size_t accepted_count;
    bool is_refusing; /* the listener has been closed */
};

enum { SIMULATED_LISTENER = 0 };

struct simulated_reactor {
    struct reactor reactor;
    struct simulated_world *world;
    bool is_woken;
    struct socket *listener; /* while it accepts */
    list active;
};

void simulated_reactor_init(struct simulated_reactor *self, struct simulated_world *world);

/* Whether a core that waits on this reactor would wake before its deadline. */
bool simulated_reactor_has_events(const struct simulated_reactor *self);

/* NULL if memory runs out. It lasts as long as the world. */
struct simulated_connection *simulated_connect(struct simulated_world *world);

/* Call after changing the client's side of a connection. */
void simulated_notify(struct simulated_connection *connection);

void simulated_world_free(struct simulated_world *world);
