/* The carrier on NATS. It keeps one connection, and takes the next server when that fails. */
#include "cluster/carrier.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "common/check.h"
#include "common/error.h"
#include "common/part.h"
#include "nats/connection.h"

#define CONNECT_TIMEOUT TYD_SEC(3)
#define CHECK_INTERVAL TYD_MS(300)
#define RETRY_PAUSE TYD_MS(200)

/* Checks are counted, not time, so that a pause of this process is not blamed on the server. */
enum { SILENT_CHECKS_MAX = 5 };

typedef struct {
    struct carrier base;
    carrier_def def; /* it owns the files' paths */
    nats_servers servers;
    size_t current; /* the server in use, or to try next */

    pthread_t keeper;
    sem_t changed; /* wakes the keeper */
    atomic_bool is_closing;

    pthread_mutex_t sending;            /* for a send, and for the keeper to change the next */
    struct nats_connection *connection; /* or NULL */
    pthread_mutex_t fault_lock;
    tyd_error fault;
} nats_carrier;

static void set_fault(nats_carrier *self, const tyd_error *fault) {
    pthread_mutex_lock(&self->fault_lock);
    self->fault = *fault;
    pthread_mutex_unlock(&self->fault_lock);
}

static void replace_connection(nats_carrier *self, struct nats_connection *next) {
    struct nats_connection *old = self->connection;
    if (old) nats_connection_interrupt(old);
    pthread_mutex_lock(&self->sending);
    self->connection = next;
    pthread_mutex_unlock(&self->sending);
    if (old) nats_connection_destroy(old);
}

/* Waits for it to leave a state, and returns the one that it is then in. */
static connection_state wait_while(nats_carrier *self, const struct nats_connection *connection,
                                   connection_state state, tyd_duration timeout) {
    tyd_time deadline = clock_monotonic() + timeout;
    while (!self->is_closing && nats_connection_state_of(connection) == state)
        if (!semaphore_wait_until(&self->changed, deadline)) break;
    return nats_connection_state_of(connection);
}

static bool connect_to_current(nats_carrier *self, tyd_error *cause) {
    struct nats_connection *connection = nats_connection_create(
        &self->def, &self->servers.items[self->current], &self->changed, cause);
    if (!connection) return false;
    connection_state state = wait_while(self, connection, CONNECTION_STARTING, CONNECT_TIMEOUT);
    if (state == CONNECTION_UP) {
        replace_connection(self, connection);
        set_fault(self, &(tyd_error){0});
        return true;
    }
    *cause = state == CONNECTION_ENDED ? nats_connection_cause(connection)
                                       : (tyd_error){"it does not answer"};
    nats_connection_destroy(connection);
    return false;
}

static void turn_to_next(nats_carrier *self) {
    self->current = (self->current + 1) % self->servers.count;
}

/* Tries each server once. The fault has all their causes. */
static bool connect_to_any(nats_carrier *self) {
    tyd_error fault = {"can't connect to NATS"}, cause;
    for (size_t i = 0; i < self->servers.count && !self->is_closing; i++, turn_to_next(self)) {
        if (connect_to_current(self, &cause)) return true;
        tyd_error so_far = fault;
        error_write(&fault, "%s%s at %s: %s", so_far.message, i ? "; nor" : "",
                    self->servers.items[self->current].url, cause.message);
    }
    set_fault(self, &fault);
    return false;
}

/* Returns why the connection is of no more use. */
static tyd_error watch(nats_carrier *self) {
    for (int silent = 0; silent < SILENT_CHECKS_MAX && !self->is_closing;) {
        if (wait_while(self, self->connection, CONNECTION_UP, CHECK_INTERVAL) == CONNECTION_ENDED)
            return nats_connection_cause(self->connection);
        silent = self->is_closing || nats_connection_check(self->connection) ? 0 : silent + 1;
    }
    return (tyd_error){"it has stopped answering"};
}

/* Of uneven length, so that the nodes do not all come at once. */
static void pause_between_rounds(nats_carrier *self) {
    tyd_time now = clock_monotonic(), until = now + RETRY_PAUSE / 2 + now % RETRY_PAUSE;
    while (!self->is_closing && semaphore_wait_until(&self->changed, until)) continue;
}

static void *keep_connected(void *argument) {
    nats_carrier *self = argument;
    while (!self->is_closing) {
        tyd_time since = clock_monotonic();
        tyd_error cause = watch(self), fault;
        error_write(&fault, "lost NATS at %s: %s", self->servers.items[self->current].url,
                    cause.message);
        set_fault(self, &fault);
        replace_connection(self, NULL);
        turn_to_next(self);
        if (clock_monotonic() - since < RETRY_PAUSE) pause_between_rounds(self);
        while (!self->is_closing && !connect_to_any(self)) pause_between_rounds(self);
    }
    return NULL;
}

static void send_packet(struct carrier *base, uint64_t run, tyd_bytes packet) {
    nats_carrier *self = (nats_carrier *)base;
    pthread_mutex_lock(&self->sending);
    if (self->connection) nats_connection_send(self->connection, run, packet);
    pthread_mutex_unlock(&self->sending);
}

static bool try_send(struct carrier *base, uint64_t run, tyd_bytes packet) {
    nats_carrier *self = (nats_carrier *)base;
    if (pthread_mutex_trylock(&self->sending) != 0) return false;
    bool is_taken = self->connection && nats_connection_try_send(self->connection, run, packet);
    pthread_mutex_unlock(&self->sending);
    return is_taken;
}

static tyd_error read_fault(struct carrier *base) {
    nats_carrier *self = (nats_carrier *)base;
    pthread_mutex_lock(&self->fault_lock);
    tyd_error fault = self->fault;
    pthread_mutex_unlock(&self->fault_lock);
    return fault;
}

static void free_carrier(nats_carrier *self) {
    replace_connection(self, NULL);
    free((void *)self->def.credentials);
    free((void *)self->def.tls_ca);
    free((void *)self->def.tls_cert);
    free((void *)self->def.tls_key);
    sem_destroy(&self->changed);
    pthread_mutex_destroy(&self->sending);
    pthread_mutex_destroy(&self->fault_lock);
    explicit_bzero(&self->servers, sizeof self->servers);
    free(self);
}

static void close_carrier(struct carrier *base) {
    nats_carrier *self = (nats_carrier *)base;
    self->is_closing = true;
    sem_post(&self->changed);
    pthread_join(self->keeper, NULL);
    free_carrier(self);
}

static tyd_status copy_def(nats_carrier *self, const carrier_def *def, tyd_error *error) {
    self->def = *def;
    self->def.urls = NULL;
    const char **paths[] = {&self->def.credentials, &self->def.tls_ca, &self->def.tls_cert,
                            &self->def.tls_key};
    bool lacks_memory = false;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (*paths[i] && !(*paths[i] = strdup(*paths[i]))) lacks_memory = true;
    return lacks_memory ? FAIL_NO_MEMORY(error) : TYD_OK;
}

static tyd_status start_carrier(nats_carrier *self, const carrier_def *def, tyd_error *error) {
    TYD_TRY(copy_def(self, def, error));
    TYD_TRY(servers_parse(def->urls, &self->servers, error));
    if (!connect_to_any(self)) return FAIL(error, TYD_FAILED, "%s", self->fault.message);
    int failure = thread_start(&self->keeper, "tyd-nats", keep_connected, self);
    return failure ? FAIL(error, TYD_FAILED, "can't start a thread: %s", strerror(failure))
                   : TYD_OK;
}

static struct carrier *open_carrier(const carrier_def *def, tyd_error *error) {
    static const struct carrier_ops ops = {send_packet, try_send, read_fault, close_carrier};
    nats_carrier *self = calloc(1, sizeof *self);
    if (!self) {
        error_write(error, "out of memory");
        return NULL;
    }
    self->base.ops = &ops;
    sem_init(&self->changed, 0, 0);
    pthread_mutex_init(&self->sending, NULL);
    pthread_mutex_init(&self->fault_lock, NULL);
    if (start_carrier(self, def, error) == TYD_OK) return &self->base;
    free_carrier(self);
    return NULL;
}

PART(struct carrier_part) = {open_carrier};
