/* Chooses the next handshake, and how many a step may take. */
#include "net/transport/tls_queue.h"

#include "net/transport/handshake.h"
#include "net/transport/input.h"

/* No turn begins after this much of a step, or this many. */
#define BUDGET TYD_US(250)
enum { TURNS_PER_STEP = 4 };

/* Those that have begun go first, since they hold memory and are on a deadline. But not always, or
 * clients that dribble could keep new ones out. */
enum { BEGUN_IN_A_ROW_MAX = 4 };

static struct connection *take_next(struct transport *transport) {
    struct tls_queue *self = &transport->tls_queue;
    bool takes_fresh = !list_is_empty(&self->fresh) &&
                       (list_is_empty(&self->begun) || self->begun_in_a_row == BEGUN_IN_A_ROW_MAX);
    self->begun_in_a_row = takes_fresh ? 0 : MIN(self->begun_in_a_row + 1, BEGUN_IN_A_ROW_MAX);
    list *first = takes_fresh ? self->fresh.next : self->begun.next;
    struct connection *next = CONTAINER_OF(first, struct tls_stream, turn)->owner;
    connection_leave_queue(transport, next);
    return next;
}

static void give_turn(struct transport *transport, struct connection *connection) {
    if (connection->state != CONNECTION_OPEN) return;
    connection_mark_dirty(transport, connection);
    if (transport->ignores_input) return;
    handshake_take_turn(transport, connection);
    if (connection->tls->is_established) input_begin_tls(transport, connection);
}

void tls_queue_serve(struct transport *transport, bool has_other_work) {
    struct tls_queue *self = &transport->tls_queue;
    struct reactor *reactor = transport->reactor;
    tyd_time began = reactor->ops->now(reactor), now = began;
    if (has_other_work && now < self->yields_until) return;
    for (int turns = 0; turns < TURNS_PER_STEP && now - began < BUDGET && !tls_queue_is_empty(self);
         turns++) {
        give_turn(transport, take_next(transport));
        now = reactor->ops->now(reactor);
    }
    /* So they get half of a busy core, at most. */
    self->yields_until = now + (now - began);
}
