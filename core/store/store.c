/* Opens the back end, and lends it to one thread at a time. */
#include "store/store.h"

#include "base/printable.h"
#include "common/error.h"
#include "scheduler/shard.h"
#include "store/sqlite.h"

bool store_init(struct store *self, struct runtime_shared *shared, const char *folder) {
    if (folder && strcmp(folder, TYD_IN_MEMORY) == 0) folder = NULL;
    *self = (struct store){&shared->log,
                           folder ? strdup(folder) : NULL,
                           .shared = shared,
                           .retry_at = TYD_FOREVER,
                           .backend_lock = PTHREAD_MUTEX_INITIALIZER,
                           .fault_lock = PTHREAD_MUTEX_INITIALIZER};
    workers_init(&self->queue);
    self->queue.takes_all = true;
    return !folder || self->folder;
}

void store_free(struct store *self) {
    if (self->backend) self->backend->ops->close(self->backend);
    free(self->folder);
    free(self->result);
    workers_free(&self->queue);
}

static tyd_status open_backend(struct store *self, tyd_error *error) {
    if (self->backend) return TYD_OK;
    if (!self->result && !(self->result = malloc(TYD_BODY_MAX))) return FAIL_NO_MEMORY(error);
    self->backend = sqlite_open(self->folder, error);
    if (!self->backend) return TYD_STORE_FAILED;
    atomic_store(&self->last_version, self->backend->last_version);
    atomic_store(&self->is_open, true);
    return TYD_OK;
}

static tyd_status transact(struct store *self, bool writes, store_task *task, void *context,
                           tyd_error *error) {
    if (self->planted == TYD_SIM_STORE_DOWN || (self->planted == TYD_SIM_STORE_FULL && writes))
        return FAIL(error, TYD_STORE_FAILED, "the simulated store is %s",
                    self->planted == TYD_SIM_STORE_FULL ? "full" : "down");
    TYD_TRY(open_backend(self, error));
    struct backend *backend = self->backend;
    bool is_done = backend->ops->begin(backend, writes) && task(backend, context);
    if (writes) backend->last_version = atomic_load(&self->last_version);
    if (is_done && backend->ops->commit(backend)) return TYD_OK;
    error_write(error, "%s", backend->fault.message);
    backend->ops->roll_back(backend);
    return TYD_STORE_FAILED;
}

tyd_status store_transact(struct store *self, bool writes, store_task *task, void *context,
                          tyd_error *error) {
    pthread_mutex_lock(&self->backend_lock);
    tyd_status status = transact(self, writes, task, context, error);
    pthread_mutex_unlock(&self->backend_lock);
    return status;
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
