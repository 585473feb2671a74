/* Drives libnats as its event loop. So the thread that reads the socket is the one that calls
 * `receive`, the sender writes for itself, and no two threads are in one TLS session at once.
 * What has not been received waits in the socket, and then in the server, which bounds it. */
#include "nats/connection.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "common/error.h"
#include "nats/options.h"

enum { SUBJECT_ROOM = 48, ABANDONED_MAX = 16, SPENT_MAX = 64, SPENT_BYTES = 1 << 20 };

/* libnats has no deadline for a name's lookup or a TLS handshake, and no way to stop one. So a
 * thread that is still dialling is abandoned, and frees its connection when it comes back. */
typedef enum { DIAL_UNDER_WAY, DIAL_DONE, DIAL_ABANDONED } dial_state;

static atomic_int abandoned;

struct nats_connection {
    const carrier_def *def; /* this and the next are not for an abandoned thread */
    sem_t *changed;
    char host[NATS_HOST_MAX + 1];
    pthread_t thread;
    _Atomic dial_state dial;
    _Atomic connection_state state;
    atomic_bool has_heard;
    atomic_bool has_stalled;
    tyd_error cause;
    int socket; /* a copy, since libnats closes its own at any failure */

    pthread_mutex_t lock; /* for the calls that read or write, and for `has_output` */
    bool has_output;
    natsOptions *options;
    natsConnection *nats;
    natsSubscription *inbox;

    /* Freeing a message wakes a thread of libnats, so many are freed together. */
    natsMsg *spent[SPENT_MAX];
    size_t spent_count;
    size_t spent_bytes;
};

static natsStatus on_attach(void **data, void *loop, natsConnection *nats, natsSock socket) {
    struct nats_connection *self = *data = loop;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    self->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    return self->socket < 0 ? NATS_SYS_ERROR : NATS_OK;
}

static natsStatus on_read_wanted(void *data, bool is_wanted) {
    return NATS_OK;
}

static natsStatus on_write_wanted(void *data, bool is_wanted) {
    ((struct nats_connection *)data)->has_output = is_wanted;
    return NATS_OK;
}

static natsStatus on_detach(void *data) {
    return NATS_OK;
}

/* Without this, libnats prints the error. Its text is read from the connection. */
static void on_error(natsConnection *nats, natsSubscription *inbox, natsStatus status, void *data) {
}

static char *subject_of(const struct nats_connection *self, uint64_t run,
                        char subject[SUBJECT_ROOM]) {
    snprintf(subject, SUBJECT_ROOM, "tickyard.%" PRIx64 ".%" PRIu64, self->def->world, run);
    return subject;
}

static void set_state(struct nats_connection *self, connection_state state) {
    self->state = state;
    sem_post(self->changed);
}

/* With the lock. Half a message can't be taken back, so a stall ends the connection. */
static void write_output(struct nats_connection *self, tyd_time deadline) {
    while (self->has_output) {
        natsConnection_ProcessWriteEvent(self->nats);
        if (!self->has_output) break;
        int left_ms = (int)((deadline - clock_monotonic()) / TYD_MS(1));
        if (left_ms > 0 && poll(&(struct pollfd){self->socket, POLLOUT, 0}, 1, left_ms) != 0)
            continue;
        self->has_stalled = true;
        shutdown(self->socket, SHUT_RDWR); /* the next write fails, and libnats closes */
    }
}

static tyd_time write_deadline(void) {
    return clock_monotonic() + TYD_MS(WRITE_TIMEOUT_MS);
}

/* The reader has the lock for long only while the rest of a TLS record fails to come. */
static bool lock_soon(struct nats_connection *self) {
    if (pthread_mutex_trylock(&self->lock) == 0) return true;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec until = time_to_timespec(TYD_SEC(now.tv_sec) + now.tv_nsec + TYD_MS(100));
    return pthread_mutex_timedlock(&self->lock, &until) == 0;
}

void nats_connection_send(struct nats_connection *self, uint64_t run, tyd_bytes packet) {
    char subject[SUBJECT_ROOM];
    subject_of(self, run, subject);
    if (packet.size > PACKET_MAX || !lock_soon(self)) return;
    natsConnection_Publish(self->nats, subject, packet.data, (int)packet.size);
    write_output(self, write_deadline());
    pthread_mutex_unlock(&self->lock);
}

bool nats_connection_try_send(struct nats_connection *self, uint64_t run, tyd_bytes packet) {
    char subject[SUBJECT_ROOM];
    subject_of(self, run, subject);
    if (pthread_mutex_trylock(&self->lock) != 0) return false;
    bool is_taken = !self->has_output && natsConnection_Publish(self->nats, subject, packet.data,
                                                                (int)packet.size) == NATS_OK;
    if (is_taken) natsConnection_ProcessWriteEvent(self->nats);
    pthread_mutex_unlock(&self->lock);
    return is_taken;
}

/* An empty packet to itself. Unlike a ping, it shows that both permissions are there. */
static void probe(struct nats_connection *self) {
    nats_connection_send(self, self->def->run, (tyd_bytes){0});
}

bool nats_connection_check(struct nats_connection *self) {
    if (atomic_exchange(&self->has_heard, false)) return true;
    probe(self);
    return false;
}

static void free_spent(struct nats_connection *self) {
    while (self->spent_count > 0) natsMsg_Destroy(self->spent[--self->spent_count]);
    self->spent_bytes = 0;
}

static void deliver(struct nats_connection *self) {
    uint64_t count = 0;
    natsSubscription_QueuedMsgs(self->inbox, &count);
    for (natsMsg *message; count > 0; count--) {
        if (natsSubscription_NextMsg(&message, self->inbox, 0) != NATS_OK) return;
        tyd_bytes packet = {natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
        if (self->state == CONNECTION_STARTING) set_state(self, CONNECTION_UP);
        if (packet.size > 0 && packet.size <= PACKET_MAX)
            self->def->receive(self->def->context, packet);
        self->spent[self->spent_count++] = message;
        self->spent_bytes += packet.size;
        if (self->spent_count == SPENT_MAX || self->spent_bytes >= SPENT_BYTES) free_spent(self);
    }
}

/* With the lock. A refused subject leaves the connection open, but of no use. */
static tyd_status check_errors(struct nats_connection *self) {
    const char *text = "";
    natsStatus status = natsConnection_GetLastError(self->nats, &text);
    if (status == NATS_OK && !natsConnection_IsClosed(self->nats)) return TYD_OK;
    if (status == NATS_NOT_PERMITTED)
        return FAIL(&self->cause, TYD_REFUSED,
                    "%s; let this user publish and subscribe to \"tickyard.>\"", text);
    if (self->has_stalled || status == NATS_TIMEOUT)
        return FAIL(&self->cause, TYD_TIMEOUT, "it has stopped reading");
    if (status == NATS_ERR || status == NATS_CONNECTION_AUTH_FAILED)
        return FAIL(&self->cause, TYD_FAILED, "it closed the connection: %s", text);
    return FAIL(&self->cause, TYD_FAILED, "the connection was lost");
}

static void read_until_end(struct nats_connection *self) {
    for (tyd_status status = TYD_OK; status == TYD_OK;) {
        if (poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, -1) < 0) continue;
        pthread_mutex_lock(&self->lock);
        natsConnection_ProcessReadEvent(self->nats);
        if (self->has_output) write_output(self, write_deadline()); /* the answer to a ping */
        status = check_errors(self);
        pthread_mutex_unlock(&self->lock);
        atomic_store_explicit(&self->has_heard, true, memory_order_relaxed);
        deliver(self);
    }
}

static tyd_status subscribe(struct nats_connection *self) {
    int64_t payload = natsConnection_GetMaxPayload(self->nats);
    if (payload < PACKET_MAX)
        return FAIL(&self->cause, TYD_LIMIT,
                    "its max_payload is %" PRId64 " bytes; set it to %d or more", payload,
                    PACKET_MAX);
    char subject[SUBJECT_ROOM];
    natsStatus status = natsConnection_SubscribeSync(&self->inbox, self->nats,
                                                     subject_of(self, self->def->run, subject));
    if (status) return FAIL(&self->cause, TYD_FAILED, "%s", options_last_error(status));
    probe(self);
    return TYD_OK;
}

/* libnats has one status for every server that it does not reach. */
static tyd_status explain_absence(struct nats_connection *self) {
    struct addrinfo *found;
    int failure = getaddrinfo(self->host, NULL, NULL, &found);
    if (failure)
        return FAIL(&self->cause, TYD_NOT_FOUND, "can't find its host: %s", gai_strerror(failure));
    freeaddrinfo(found);
    return FAIL(&self->cause, TYD_FAILED, "the connection was refused, or the host is unreachable");
}

static tyd_status dial(struct nats_connection *self) {
    natsStatus status = natsOptions_SetEventLoop(self->options, self, on_attach, on_read_wanted,
                                                 on_write_wanted, on_detach);
    if (!status) status = natsOptions_SetErrorHandler(self->options, on_error, NULL);
    if (!status) status = natsConnection_Connect(&self->nats, self->options);
    switch (status) {
    case NATS_OK: return TYD_OK;
    case NATS_NO_SERVER: return explain_absence(self);
    case NATS_TIMEOUT: return FAIL(&self->cause, TYD_TIMEOUT, "it does not answer");
    case NATS_SECURE_CONNECTION_WANTED:
        return FAIL(&self->cause, TYD_REFUSED, "it does not require TLS, which was asked for");
    case NATS_CONNECTION_AUTH_FAILED:
        return FAIL(&self->cause, TYD_REFUSED, "it refused the password, token or credentials: %s",
                    options_last_error(status));
    default: return FAIL(&self->cause, TYD_FAILED, "%s", options_last_error(status));
    }
}

static void free_connection(struct nats_connection *self) {
    free_spent(self);
    natsConnection_Close(self->nats);
    natsSubscription_Destroy(self->inbox);
    natsConnection_Destroy(self->nats);
    natsOptions_Destroy(self->options);
    if (self->socket >= 0) close(self->socket);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static void *run(void *argument) {
    struct nats_connection *self = argument;
    tyd_status status = dial(self);
    if (atomic_exchange(&self->dial, DIAL_DONE) == DIAL_ABANDONED) {
        free_connection(self);
        abandoned--;
        return NULL;
    }
    if (status == TYD_OK && subscribe(self) == TYD_OK) read_until_end(self);
    set_state(self, CONNECTION_ENDED);
    return NULL;
}

static tyd_status start(struct nats_connection *self, const nats_server *server, tyd_error *error) {
    if (abandoned >= ABANDONED_MAX)
        return FAIL(error, TYD_LIMIT, "%d earlier attempts to connect still hang", ABANDONED_MAX);
    if (!(self->options = options_create(self->def, server, error))) return TYD_INVALID;
    int failure = thread_start(&self->thread, "tyd-nats-read", run, self);
    return failure ? FAIL(error, TYD_FAILED, "can't start a thread: %s", strerror(failure))
                   : TYD_OK;
}

struct nats_connection *nats_connection_create(const carrier_def *def, const nats_server *server,
                                               sem_t *changed, tyd_error *error) {
    struct nats_connection *self = malloc(sizeof *self);
    if (!self) {
        error_write(error, "out of memory");
        return NULL;
    }
    *self = (struct nats_connection){.def = def, .changed = changed, .socket = -1};
    memcpy(self->host, server->host, sizeof self->host);
    pthread_mutex_init(&self->lock, NULL);
    if (start(self, server, error) == TYD_OK) return self;
    free_connection(self);
    return NULL;
}

connection_state nats_connection_state_of(const struct nats_connection *self) {
    return self->state;
}

tyd_error nats_connection_cause(const struct nats_connection *self) {
    return self->cause;
}

void nats_connection_interrupt(struct nats_connection *self) {
    if (self->dial == DIAL_DONE && self->socket >= 0) shutdown(self->socket, SHUT_RDWR);
}

void nats_connection_destroy(struct nats_connection *self) {
    pthread_t thread = self->thread;
    if (atomic_compare_exchange_strong(&self->dial, &(dial_state){DIAL_UNDER_WAY},
                                       DIAL_ABANDONED)) {
        abandoned++;
        pthread_detach(thread);
        return;
    }
    nats_connection_interrupt(self);
    pthread_join(thread, NULL);
    free_connection(self);
}
