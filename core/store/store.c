/* Opens the back end, and lends it to one thread at a time. */
#include "store/store.h"

#include "base/printable.h"
#include "common/error.h"
#include "common/part.h"
#include "scheduler/shard.h"
#include "store/copy_mark.h"
#include "store/sqlite.h"

bool store_init(struct store *self, struct runtime_shared *shared, const char *folder,
                const char *url) {
    if (url || (folder && strcmp(folder, TYD_IN_MEMORY) == 0)) folder = NULL;
    *self = (struct store){&shared->log,
                           folder ? strdup(folder) : NULL,
                           url ? strdup(url) : NULL,
                           .version_step = 1,
                           .shared = shared,
                           .retry_at = TYD_FOREVER,
                           .backend_lock = PTHREAD_MUTEX_INITIALIZER,
                           .fault_lock = PTHREAD_MUTEX_INITIALIZER};
    workers_init(&self->queue);
    self->queue.takes_all = true;
    return (!folder || self->folder) && (!url || self->url);
}

void store_free(struct store *self) {
    if (self->backend) self->backend->ops->close(self->backend);
    free(self->folder);
    free(self->url);
    free(self->result);
    workers_free(&self->queue);
}

const struct database_part *store_database(tyd_error *error) {
    return part_load("postgresql.so", error);
}

struct backend *store_open_database(const database_def *def, tyd_error *error) {
    const struct database_part *database = store_database(error);
    return database ? database->open(def, error) : NULL;
}

static struct backend *open_database(const struct store *self, bool only_reads, tyd_error *error) {
    database_def def = {self->url, self->run, only_reads,
                        .timeout = self->lease ? self->lease : DATABASE_TIMEOUT};
    return store_open_database(&def, error);
}

struct backend *store_open_to_read(const struct store *self, tyd_error *error) {
    return copy_mark_refuse(self->url ? open_database(self, true, error)
                                      : sqlite_open_to_read(self->folder, error),
                            error);
}

static struct backend *open_to_write(const struct store *self, tyd_error *error) {
    if (self->open_twin) return self->open_twin(self->twin, error);
    return copy_mark_refuse(
        self->url ? open_database(self, false, error) : sqlite_open(self->folder, error), error);
}

static tyd_status open_backend(struct store *self, tyd_error *error) {
    if (self->backend) return TYD_OK;
    if (!self->result && !(self->result = malloc(TYD_BODY_MAX))) return FAIL_NO_MEMORY(error);
    self->backend = open_to_write(self, error);
    if (!self->backend) return TYD_STORE_FAILED;
    /* By whole steps, so that a node's versions stay its own. */
    uint64_t own = atomic_load(&self->last_version), step = self->version_step;
    if (own < self->backend->last_version)
        atomic_fetch_add(&self->last_version,
                         (self->backend->last_version - own + step - 1) / step * step);
    atomic_store(&self->is_open, true);
    return TYD_OK;
}

tyd_status store_open(struct store *self, tyd_error *error) {
    pthread_mutex_lock(&self->backend_lock);
    tyd_status status = open_backend(self, error);
    pthread_mutex_unlock(&self->backend_lock);
    return status;
}

static void note_fault(struct store *self, tyd_error *error) {
    error_write(error, "%s", self->backend->fault.message);
    if (self->backend->is_fenced) atomic_store(&self->is_fenced, true);
}

static group_outcome settle(struct store *self, tyd_error *error) {
    bool has_committed = false;
    if (!self->backend->ops->settle(self->backend, &has_committed)) {
        note_fault(self, error);
        return GROUP_IN_DOUBT;
    }
    self->doubt = DOUBT_NONE;
    return has_committed ? GROUP_DONE : GROUP_FAILED;
}

/* Nobody waits to hear how a task's commit has ended, but it must have. */
static tyd_status prepare(struct store *self, bool writes, tyd_error *error) {
    if (self->planted == TYD_SIM_STORE_DOWN || (self->planted == TYD_SIM_STORE_FULL && writes))
        return FAIL(error, TYD_STORE_FAILED, "the simulated store is %s",
                    self->planted == TYD_SIM_STORE_FULL ? "full" : "down");
    TYD_TRY(open_backend(self, error));
    if (self->doubt == DOUBT_OF_TASK) settle(self, NULL);
    if (self->doubt == DOUBT_NONE) return TYD_OK;
    note_fault(self, error);
    return TYD_STORE_FAILED;
}

static group_outcome attempt(struct store *self, bool writes, store_task *task, void *context,
                             tyd_error *error) {
    struct backend *backend = self->backend;
    bool is_ready = backend->ops->begin(backend, writes) && task(backend, context);
    if (writes) backend->last_version = atomic_load(&self->last_version);
    if (is_ready && backend->ops->commit(backend)) return GROUP_DONE;
    bool is_in_doubt = is_ready && writes && backend->is_in_doubt;
    note_fault(self, error);
    backend->ops->roll_back(backend);
    return is_in_doubt ? settle(self, error) : GROUP_FAILED;
}

/* Each further attempt takes another change of the cluster's view. */
static group_outcome transact(struct store *self, bool writes, store_task *task, void *context,
                              tyd_error *error) {
    for (;;) {
        uint64_t era = self->backend->era;
        tyd_error fault;
        group_outcome outcome = attempt(self, writes, task, context, &fault);
        if (outcome == GROUP_FAILED && self->backend->era != era) continue;
        if (outcome != GROUP_DONE) error_write(error, "%s", fault.message);
        return outcome;
    }
}

tyd_status store_transact(struct store *self, bool writes, store_task *task, void *context,
                          tyd_error *error) {
    pthread_mutex_lock(&self->backend_lock);
    tyd_status status = prepare(self, writes, error);
    if (status == TYD_OK) {
        group_outcome outcome = transact(self, writes, task, context, error);
        if (outcome == GROUP_IN_DOUBT) self->doubt = DOUBT_OF_TASK;
        if (outcome != GROUP_DONE) status = TYD_STORE_FAILED;
    }
    pthread_mutex_unlock(&self->backend_lock);
    return status;
}

group_outcome store_transact_group(struct store *self, bool writes, store_task *task, void *context,
                                   tyd_error *error) {
    pthread_mutex_lock(&self->backend_lock);
    group_outcome outcome = prepare(self, writes, error) == TYD_OK
                                ? transact(self, writes, task, context, error)
                                : GROUP_FAILED;
    if (outcome == GROUP_IN_DOUBT) self->doubt = DOUBT_OF_GROUP;
    pthread_mutex_unlock(&self->backend_lock);
    return outcome;
}

group_outcome store_settle_group(struct store *self, tyd_error *error) {
    pthread_mutex_lock(&self->backend_lock);
    CHECK(self->doubt == DOUBT_OF_GROUP);
    group_outcome outcome = settle(self, error);
    pthread_mutex_unlock(&self->backend_lock);
    return outcome;
}

void store_report_damage(struct store *self, key_space space, tyd_bytes key) {
    static const char *const kinds[] = {[SPACE_GAME] = "key",
                                        [SPACE_ACTORS] = "actor",
                                        [SPACE_WAKES] = "timer's entry",
                                        [SPACE_MAIL] = "message",
                                        [SPACE_TRANSACTIONS] = "transaction",
                                        [SPACE_SCHEMAS] = "schema"};
    logger_print(self->log, logger_write, TYD_LOG_ERROR, LOG_NO_CORE,
                 "the stored %s \"%s\" is damaged, and is not read; restore it from a backup",
                 kinds[space], printable_of(key).text);
}

tyd_error store_fault(struct store *self) {
    pthread_mutex_lock(&self->fault_lock);
    tyd_error copy = self->fault;
    pthread_mutex_unlock(&self->fault_lock);
    return copy;
}
