/* Keeps leases and the view, and fences the commits of nodes that have lost theirs. */
#include "sim/database.h"

#include "common/error.h"

/* NULL if it has none. */
static struct simulated_lease *find_lease(tyd_sim_cluster *cluster, uint64_t run) {
    for (size_t i = 0; i < cluster->lease_count; i++) {
        if (cluster->leases[i].run == run) return &cluster->leases[i];
    }
    return NULL;
}

static tyd_status reach(struct leases *leases, tyd_sim_cluster **cluster) {
    const tyd_sim *sim = CONTAINER_OF(leases, tyd_sim, node.leases);
    *cluster = sim->node.cluster;
    return sim->runtime->store.planted == TYD_SIM_STORE_DOWN
               ? FAIL(&leases->fault, TYD_STORE_FAILED, "the simulated store is down")
               : TYD_OK;
}

static tyd_status renew(struct leases *leases, uint64_t run, tyd_bytes card, uint64_t *version,
                        lease_visitor *visit, void *context) {
    tyd_sim_cluster *cluster;
    TYD_TRY(reach(leases, &cluster));
    struct simulated_lease *own = find_lease(cluster, run);
    if (!own) return TYD_NOT_FOUND;
    own->renewed_at = cluster->now;
    memcpy(&own->card, card.data, MIN(card.size, sizeof own->card));
    for (size_t i = 0; i < cluster->lease_count; i++) {
        const struct simulated_lease *each = &cluster->leases[i];
        visit(context, &(lease){each->run, cluster->now - each->renewed_at, TYD_BODY(each->card)});
    }
    *version = cluster->version;
    return TYD_OK;
}

static tyd_status read_view(struct leases *leases, stored_view *view) {
    tyd_sim_cluster *cluster;
    TYD_TRY(reach(leases, &cluster));
    *view =
        (stored_view){cluster->version, cluster->entries->last_version, bytes_in(cluster->view)};
    return TYD_OK;
}

static tyd_status change_view(struct leases *leases, const view_change *change) {
    tyd_sim_cluster *cluster;
    TYD_TRY(reach(leases, &cluster));
    if (change->expected != cluster->version) return TYD_CONFLICT;
    for (size_t i = 0; i < change->removed_count; i++) {
        const struct simulated_lease *old = find_lease(cluster, change->removed[i]);
        if (old && cluster->now - old->renewed_at < change->least_age) return TYD_CONFLICT;
    }
    char *copy = realloc(cluster->view.data, change->bytes.size);
    if (!copy) return FAIL(&leases->fault, TYD_STORE_FAILED, "out of memory");
    cluster->view =
        (owned_bytes){memcpy(copy, change->bytes.data, change->bytes.size), change->bytes.size};
    cluster->version = change->version;
    cluster->era = change->era;
    for (size_t i = 0; i < change->removed_count; i++) {
        struct simulated_lease *old = find_lease(cluster, change->removed[i]);
        if (old) *old = cluster->leases[--cluster->lease_count];
    }
    if (change->admits)
        cluster->leases[cluster->lease_count++] =
            (struct simulated_lease){change->version, .renewed_at = cluster->now};
    return TYD_OK;
}

static void close_leases(struct leases *leases) {}

struct leases *database_open_leases(struct cluster *cluster, tyd_error *error) {
    static const struct leases_ops ops = {renew, read_view, change_view, close_leases};
    tyd_sim *sim = cluster->surroundings.context;
    sim->node.leases.ops = &ops;
    return &sim->node.leases;
}

static tyd_sim *sim_of(struct backend *backend) {
    return CONTAINER_OF(backend, tyd_sim, node.backend);
}

static struct backend *entries_of(struct backend *backend) {
    return sim_of(backend)->node.cluster->entries;
}

static bool pass_on(struct backend *backend, bool is_done) {
    if (!is_done) backend->fault = entries_of(backend)->fault;
    return is_done;
}

static bool begin(struct backend *backend, bool writes) {
    sim_of(backend)->node.writes = writes;
    backend->is_in_doubt = false;
    return pass_on(backend, entries_of(backend)->ops->begin(entries_of(backend), writes));
}

static bool get(struct backend *backend, key_space space, tyd_bytes key, entry_visitor *visit,
                void *context) {
    return pass_on(backend,
                   entries_of(backend)->ops->get(entries_of(backend), space, key, visit, context));
}

static bool scan(struct backend *backend, key_range range, entry_visitor *visit, void *context) {
    return pass_on(backend,
                   entries_of(backend)->ops->scan(entries_of(backend), range, visit, context));
}

static bool put(struct backend *backend, key_space space, const tyd_entry *entry) {
    return pass_on(backend, entries_of(backend)->ops->put(entries_of(backend), space, entry));
}

static bool erase(struct backend *backend, key_space space, tyd_bytes key) {
    return pass_on(backend, entries_of(backend)->ops->erase(entries_of(backend), space, key));
}

static bool passes_fence(struct backend *backend) {
    const tyd_sim *sim = sim_of(backend);
    const uint64_t era = backend->era;
    backend->era = sim->node.cluster->era;
    backend->is_fenced = !find_lease(sim->node.cluster, sim->runtime->store.run);
    error_write(&backend->fault, "this node has lost its lease");
    return !backend->is_fenced && backend->era == era;
}

static bool commit(struct backend *backend) {
    struct simulated_node *node = &sim_of(backend)->node;
    struct backend *entries = entries_of(backend);
    if (!node->writes) return pass_on(backend, entries->ops->commit(entries));
    if (!passes_fence(backend)) return false;
    entries->last_version = MAX(entries->last_version, backend->last_version);
    backend->is_in_doubt = sim_draws_loss(node->cluster);
    error_write(&backend->fault, "the simulated store has lost its connection");
    node->has_committed = !(backend->is_in_doubt && random_below(&node->cluster->random, 2)) &&
                          pass_on(backend, entries->ops->commit(entries));
    return node->has_committed && !backend->is_in_doubt;
}

static void roll_back(struct backend *backend) {
    entries_of(backend)->ops->roll_back(entries_of(backend));
}

static void close_backend(struct backend *backend) {}

static bool settle(struct backend *backend, bool *has_committed) {
    tyd_sim *sim = sim_of(backend);
    *has_committed = sim->node.has_committed;
    return sim->runtime->store.planted != TYD_SIM_STORE_DOWN &&
           find_lease(sim->node.cluster, sim->runtime->store.run) &&
           random_below(&sim->node.cluster->random, 4) > 0;
}

struct backend *database_open(void *simulation, tyd_error *error) {
    static const struct backend_ops ops = {
        begin, get, scan, put, erase, commit, roll_back, close_backend, .settle = settle};
    tyd_sim *sim = simulation;
    sim->node.backend = (struct backend){&ops, .era = sim->node.cluster->era};
    return &sim->node.backend;
}
