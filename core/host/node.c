/* Joins and leaves the cluster, and runs a node's two threads. */
#include "host/node.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/pages.h"
#include "base/printable.h"
#include "base/thread.h"
#include "cluster/aliases.h"
#include "cluster/border.h"
#include "cluster/far_names.h"
#include "cluster/inquiries.h"
#include "cluster/membership.h"
#include "cluster/peers.h"
#include "cluster/stream.h"
#include "common/error.h"
#include "common/part.h"
#include "common/utf8.h"

/* For the others to confirm its last messages. */
#define FLUSH_PATIENCE TYD_SEC(2)
#define LOOK_DELAY TYD_MS(5)

static struct leases *open_leases(struct cluster *self, tyd_error *error) {
    const struct database_part *database = store_database(error);
    database_def def = {self->store->url, .timeout = self->store->lease};
    return database ? database->open_leases(&def, error) : NULL;
}

static struct carrier *open_carrier(struct cluster *self, tyd_error *error) {
    const struct carrier_part *nats = part_load("nats.so", error);
    return nats ? nats->open(&self->way, error) : NULL;
}

static tyd_duration measure(struct cluster *self, tyd_node_report *report) {
    tyd_runtime *runtime = CONTAINER_OF(self->shared, tyd_runtime, shared);
    tyd_module_info each;
    report->builds[0] = '\0';
    for (size_t i = 0; tyd_module_read(runtime, i, &each) == TYD_OK; i++) {
        size_t used = strlen(report->builds);
        snprintf(report->builds + used, sizeof report->builds - used, "%s%s%s%s", i ? ", " : "",
                 each.name, each.build[0] ? " " : "", each.build);
    }
    tyd_duration busy = 0;
    for (uint32_t i = 0; i < runtime->shared.core_count; i++) {
        struct timespec used;
        clockid_t clock = atomic_load(&runtime->cores[i].cpu_clock);
        if (clock && clock_gettime(clock, &used) == 0) busy += TYD_SEC(used.tv_sec) + used.tv_nsec;
    }
    return busy;
}

static tyd_status check_def(const tyd_runtime *runtime, const tyd_runtime_def *def,
                            tyd_error *error) {
    const tyd_node_report *report = NULL;
    if (!def->store && runtime->driver->has_threads)
        return FAIL(error, TYD_INVALID, "a cluster needs a PostgreSQL store as well as NATS");
    if (def->node &&
        (!def->node[0] || strlen(def->node) >= sizeof report->name || !utf8_is_valid(def->node)))
        return FAIL(error, TYD_INVALID, "a node's name is 1 to %zu bytes of UTF-8",
                    sizeof report->name - 1);
    const char *colon = def->advertise ? strrchr(def->advertise, ':') : NULL;
    in_port_t port = 0;
    if (def->advertise &&
        (!colon || colon == def->advertise || !port_parse(colon + 1, &port) || !port ||
         strlen(def->advertise) >= sizeof report->address || strchr(def->advertise, '/')))
        return FAIL(error, TYD_INVALID, "can't advertise \"%s\"; give HOST:PORT",
                    printable_of(tyd_text(def->advertise)).text);
    return TYD_OK;
}

static bool copy_settings(struct cluster *self, const tyd_runtime_def *def) {
    const char *given[] = {def->nats, def->nats_credentials, def->nats_tls_ca, def->nats_tls_cert,
                           def->nats_tls_key};
    _Static_assert(COUNT_OF(given) == COUNT_OF(self->settings), "each has its place");
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        if (given[i] && !(self->settings[i] = strdup(given[i]))) return false;
    }
    char *const *own = self->settings;
    self->way =
        (carrier_def){own[0], own[1], own[2], own[3], own[4], .receive = streams_receive, self};
    snprintf(self->advertised, sizeof self->advertised, "%s", def->advertise ? def->advertise : "");
    snprintf(self->own.release, sizeof self->own.release, "%s", TYD_VERSION);
    snprintf(self->own.name, sizeof self->own.name, "%s", def->node ? def->node : "");
    if (!def->node) gethostname(self->own.name, sizeof self->own.name - 1);
    return true;
}

/* A page outlasts the node that it came from, so one that has left counts too, until its number is
 * used again. */
static bool has_node_at(void *cluster, address_test *matches, const void *wanted) {
    struct cluster *self = cluster;
    pthread_mutex_lock(&self->lock);
    bool is_found = false;
    for (uint32_t node = 1; node < NODES && !is_found; node++) {
        const char *address = self->standings[node].report.address;
        is_found = address[0] && matches(address, wanted);
    }
    pthread_mutex_unlock(&self->lock);
    return is_found;
}

tyd_status node_create(tyd_runtime *runtime, const tyd_runtime_def *def, tyd_error *error) {
    if (!def->nats) return TYD_OK;
    TYD_TRY(check_def(runtime, def, error));
    struct runtime_shared *shared = &runtime->shared;
    struct cluster *self = shared->cluster = calloc(1, sizeof *self);
    if (!self) return FAIL_NO_MEMORY(error);
    self->shared = shared;
    self->store = &runtime->store;
    self->admission = &runtime->admission;
    self->surroundings = (struct surroundings){open_leases, open_carrier, .measure = measure};
    self->membership = (struct errand){self, .serve = membership_serve};
    self->sending = (struct errand){self, .serve = streams_send};
    sem_init(&self->membership.bell, 0, 0);
    sem_init(&self->sending.bell, 0, 0);
    pthread_mutex_t *locks[] = {&self->lock, &self->receiving, &self->announcing, &self->aliasing};
    for (size_t i = 0; i < COUNT_OF(locks); i++) pthread_mutex_init(locks[i], NULL);
    inquiries_init(&self->inquiries);
    self->connected_since = TYD_FOREVER;
    self->random.state = runtime->admission.hash_key;
    self->own.cores = shared->core_count;
    self->store->lease = cluster_lease(self) / 3;
    self->store->version_step = NODES;
    self->packet = malloc(PACKET_MAX);
    self->listeners = pages_map_small(TOPIC_HASHES * sizeof *self->listeners);
    self->joined_at = pages_map_small(TOPIC_HASHES * sizeof *self->joined_at);
    self->inboxes = pages_map_small(shared->core_count * sizeof *self->inboxes);
    for (uint32_t i = 0; self->inboxes && i < shared->core_count; i++)
        pthread_mutex_init(&self->inboxes[i].lock, NULL);
    return self->packet && self->listeners && self->joined_at && self->inboxes &&
                   copy_settings(self, def)
               ? TYD_OK
               : FAIL_NO_MEMORY(error);
}

static void *run_errand(void *argument) {
    struct errand *self = argument;
    while (!atomic_load(&self->may_end)) {
        atomic_store(&self->is_roused, false);
        semaphore_wait_until(&self->bell, self->serve(self->cluster));
    }
    return NULL;
}

static tyd_status start_errand(tyd_runtime *runtime, struct errand *self, const char *name,
                               tyd_error *error) {
    int failure =
        runtime->driver->has_threads ? thread_start(&self->thread, name, run_errand, self) : 0;
    self->is_running = !failure;
    return failure ? FAIL(error, TYD_FAILED, "can't start a thread: %s", strerrordesc_np(failure))
                   : TYD_OK;
}

static void end_errand(tyd_runtime *runtime, struct errand *self) {
    atomic_store(&self->may_end, true);
    sem_post(&self->bell);
    if (self->is_running && runtime->driver->has_threads) pthread_join(self->thread, NULL);
    self->is_running = false;
}

static tyd_status list_services(struct cluster *self, tyd_error *error) {
    const struct catalog *catalog = &self->shared->first_catalog;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        if (!type_roams(self->shared, catalog->types[i])) continue;
        if (self->service_count == SERVICES_MAX)
            return FAIL(error, TYD_LIMIT, "a cluster can have %d services", SERVICES_MAX);
        struct service *added = &self->services[self->service_count++];
        added->name = catalog->types[i]->original->name;
        added->is_wanted = true;
    }
    return TYD_OK;
}

tyd_status node_join(tyd_runtime *runtime, tyd_error *error) {
    struct runtime_shared *shared = &runtime->shared;
    struct cluster *self = shared->cluster;
    if (!self) return TYD_OK;
    TYD_TRY(list_services(self, error));
    tyd_wall_time wall =
        runtime->driver->has_threads ? clock_read(CLOCK_REALTIME) : cluster_now(self);
    tyd_duration wall_lead = wall - cluster_now(self);
    TYD_TRY(membership_join(self, wall, error));
    self->store->run = self->run;
    self->way.world = self->view.world;
    self->way.run = self->run;
    if (runtime->driver->has_threads)
        shared->clock_offset = wall_lead - self->view.founded_at + TYD_DAYS(1);
    FOR_EACH_MEMBER (node, &self->view) runtime->persistence.has_company |= node != shared->node;
    bool has_memory = names_share(&shared->names, shared->node);
    for (uint32_t i = 0; i < shared->core_count; i++) {
        shard_take_node(shared->shards[i], (uint32_t)hash_mix(self->run));
        has_memory &= border_init(shared->shards[i], self);
    }
    return has_memory ? start_errand(runtime, &self->membership, "tyd-lease", error)
                      : FAIL_NO_MEMORY(error);
}

/* Nobody can connect to "any address", so that stands for the host's name. */
static void choose_address(struct cluster *self) {
    const struct listeners *listeners = &self->admission->listeners;
    if (self->advertised[0] || listeners->count == 0) return;
    const char *own = listeners->items[0].address_text, *port = strrchr(own, ':');
    char host[HOST_NAME_MAX + 1] = "";
    if (strncmp(own, "0.0.0.0:", sizeof "0.0.0.0") == 0 ||
        strncmp(own, "[::]:", sizeof "[::]") == 0)
        gethostname(host, sizeof host - 1);
    snprintf(self->advertised, sizeof self->advertised, "%s%s", host, host[0] ? port : own);
}

tyd_status node_connect(tyd_runtime *runtime, tyd_error *error) {
    struct cluster *self = runtime->shared.cluster;
    if (!self) return TYD_OK;
    if (!far_names_share(self)) return FAIL_NO_MEMORY(error);
    self->admission->origins.has_node_at = has_node_at;
    self->admission->origins.cluster = self;
    choose_address(self);
    pthread_mutex_lock(&self->lock);
    memcpy(self->own.address, self->advertised, sizeof self->own.address);
    pthread_mutex_unlock(&self->lock);
    if (!(self->carrier = self->surroundings.open_carrier(self, error))) return TYD_UNAVAILABLE;
    atomic_store(&self->probed_at, cluster_now(self));
    atomic_store(&self->linked_since, cluster_now(self));
    atomic_store(&self->is_started, true);
    errand_rouse(&self->membership);
    return start_errand(runtime, &self->sending, "tyd-links", error);
}

tyd_status node_check_active(tyd_runtime *runtime, tyd_error *error) {
    struct cluster *self = runtime->shared.cluster;
    tyd_cluster_info own;
    if (tyd_cluster_read(runtime, &own) != TYD_OK ||
        (own.state != TYD_NODE_STARTING && !own.is_expelled))
        return TYD_OK;
    const char *fault =
        own.database_fault.message[0] ? own.database_fault.message : own.nats_fault.message;
    uint32_t silent = 0;
    FOR_EACH_PEER (peer, self) silent = atomic_load(&peer->has_greeted) ? silent : peer->node;
    if (fault[0] || !silent)
        return FAIL(error, TYD_UNAVAILABLE, "can't join the cluster: %s",
                    fault[0] ? fault : "the log says why");
    return FAIL(error, TYD_UNAVAILABLE,
                "can't join the cluster: node %u has this store, but does not answer; give both "
                "the same NATS servers",
                silent);
}

bool node_is_expelled(const tyd_runtime *runtime) {
    return runtime->shared.cluster && atomic_load(&runtime->shared.cluster->is_expelled);
}

void node_leave(tyd_runtime *runtime) {
    struct cluster *self = runtime->shared.cluster;
    if (!self || !self->leases) return;
    const struct driver *driver = runtime->driver;
    tyd_time deadline = driver->now(runtime) + FLUSH_PATIENCE;
    while (self->carrier && !node_is_expelled(runtime) &&
           !peers_have_confirmed(self, TYD_FOREVER) && driver->now(runtime) < deadline)
        driver->await(runtime, &runtime->news, driver->now(runtime) + LOOK_DELAY);
    end_errand(runtime, &self->membership);
    end_errand(runtime, &self->sending);
    FOR_EACH_PEER (peer, self) { /* a core that was given up on may be sending */
        pthread_mutex_lock(&peer->lock);
        pthread_mutex_unlock(&peer->lock);
    }
    atomic_store(&self->valid_until, 0);
    if (self->run && !node_is_expelled(runtime)) membership_leave(self);
    streams_send(self);
    self->leases->ops->close(self->leases);
    self->leases = NULL;
    pthread_mutex_lock(&self->lock);
    struct carrier *carrier = self->carrier;
    self->carrier = NULL;
    pthread_mutex_unlock(&self->lock);
    if (carrier) carrier->ops->close(carrier);
}

void node_free(tyd_runtime *runtime) {
    struct cluster *self = runtime->shared.cluster;
    if (!self) return;
    peers_free(self);
    aliases_free(self);
    for (uint32_t i = 0; self->inboxes && i < runtime->shared.core_count; i++) {
        buffer_clear(&self->inboxes[i].parcels, &self->inboxes[i].memory);
        heap_free(&self->inboxes[i].memory);
    }
    if (self->inboxes) munmap(self->inboxes, runtime->shared.core_count * sizeof *self->inboxes);
    if (self->listeners) munmap((void *)self->listeners, TOPIC_HASHES * sizeof *self->listeners);
    if (self->joined_at) munmap((void *)self->joined_at, TOPIC_HASHES * sizeof *self->joined_at);
    for (size_t i = 0; i < COUNT_OF(self->settings); i++) free(self->settings[i]);
    heap_free(&self->receiving_memory);
    free(self->packet);
    free(self);
}
