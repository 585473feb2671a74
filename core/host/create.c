/* Makes and frees a runtime. */
#include "host/create.h"

#include <openssl/crypto.h>
#include <sys/random.h>

#include "base/limits.h"
#include "base/pages.h"
#include "catalog/modules.h"
#include "common/error.h"
#include "event/fanout.h"
#include "host/cpus.h"
#include "host/node.h"
#include "host/threads.h"
#include "message/core_rings.h"
#include "persist/editing.h"
#include "persist/firing.h"
#include "runtime/subsystems.h"
#include "typed/methods.h"

#define DEFAULT_DATA "tickyard-data"

static tyd_status configure(tyd_runtime *runtime, const tyd_runtime_def *def, tyd_error *error) {
    if (def->cores > TYD_CORES_MAX) {
        return FAIL(error, TYD_INVALID, "%u cores are too many; the most is %d", def->cores,
                    TYD_CORES_MAX);
    }
    if ((unsigned)def->backend > TYD_BACKEND_EPOLL)
        return FAIL(error, TYD_INVALID, "there is no back end %u", def->backend);
    if ((unsigned)def->log_format > TYD_LOG_JSON)
        return FAIL(error, TYD_INVALID, "there is no log format %u", def->log_format);
    if (def->data && !def->data[0])
        return FAIL(error, TYD_INVALID, "the data folder's path is empty");
    if (def->store && !is_database_url(def->store))
        return FAIL(error, TYD_INVALID, "the store's URL must start with postgresql://");
    if (def->store && def->data)
        return FAIL(error, TYD_INVALID, "give a store's URL or a data folder, and not both");
    tyd_limits *limits = &runtime->shared.limits;
    if (def->limits) *limits = *def->limits;
    runtime->shared.core_count = def->cores ? def->cores : cpus_usable();
    runtime->backend = def->backend;
    runtime->shared.leaves_signals = def->leaves_signals;
    runtime->given_limits = *limits;
    TYD_TRY(limits_resolve(limits, error));
    /* The threads of libnats use OpenSSL to the last, and it takes this only before its first use.
     */
    if (def->nats) OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    TYD_TRY(listeners_configure(&runtime->admission.listeners, def, error));
    return origins_configure(&runtime->admission.origins, def, error);
}

/* They are mapped, so that each page is first touched by the core that uses it. */
static bool make_cores(tyd_runtime *runtime, uint64_t seed, tyd_time now) {
    uint32_t count = runtime->shared.core_count;
    runtime->audiences = audiences_new(count);
    struct core *cores = runtime->cores =
        runtime->audiences ? pages_map_small(count * sizeof *cores) : NULL;
    if (!cores) return false;
    bool has_memory = true;
    for (uint32_t i = 0; i < count; i++) {
        runtime->shared.shards[i] = &cores[i].shard;
        has_memory &= subsystems_init(&cores[i], runtime, i, seed, now);
    }
    for (uint32_t i = 0; has_memory && i < count; i++) {
        for (struct core *other = cores; other < cores + count; other++) {
            if (other != &cores[i])
                core_rings_connect(&cores[i].shard.rings, &other->shard.rings, &other->shard.bell);
        }
    }
    return has_memory;
}

static const struct runtime_code runtime_code = {
    {{OPCODE_DURABLE_ALARM, .awaits = true, .fn = durable_on_alarm},
     {OPCODE_EDIT, .min_size = sizeof(edit_head), .fn = edit_on_request}},
    method_run,
    method_check_and_run,
};

static uint64_t any_seed(void) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) == sizeof seed) return seed;
    return (uint64_t)clock_read(CLOCK_REALTIME);
}

tyd_status runtime_create(const tyd_runtime_def *def, const struct driver *driver,
                          const tyd_time *virtual_now, tyd_runtime **made, tyd_error *error) {
    tyd_runtime *runtime = pages_map_small(sizeof *runtime);
    if (!runtime) return FAIL_NO_MEMORY(error);
    struct runtime_shared *shared = &runtime->shared;
    if (logger_open(&shared->log, def->log_level, def->log_format, virtual_now) != TYD_OK) {
        munmap(runtime, sizeof *runtime);
        return FAIL_NO_MEMORY(error);
    }
    runtime->driver = driver;
    runtime->persistence.store = &runtime->store;
    atomic_init(&runtime->backend_name, "");
    sem_init(&runtime->news, 0, 0);
    workers_init(&runtime->workers);
    reload_notes_init(&shared->reloads);

    tyd_status status = configure(runtime, def, error);
    loaded_code_init(&runtime->loaded_code, shared);
    uint64_t seed = def->seed || virtual_now ? def->seed : any_seed();
    runtime->admission.hash_key = virtual_now ? seed : any_seed();
    if (status == TYD_OK &&
        !(names_init(&shared->names, (size_t)shared->limits.names) &&
          store_init(&runtime->store, shared, def->data || virtual_now ? def->data : DEFAULT_DATA,
                     def->store) &&
          catalog_init(&shared->first_catalog, &runtime_code) &&
          make_cores(runtime, seed, virtual_now ? *virtual_now : clock_monotonic())))
        status = FAIL_NO_MEMORY(error);
    if (status == TYD_OK) status = node_create(runtime, def, error);
    if (status == TYD_OK) {
        *made = runtime;
    } else {
        tyd_runtime_destroy(runtime);
    }
    return status;
}

tyd_status tyd_runtime_create(const tyd_runtime_def *def, tyd_runtime **made, tyd_error *error) {
    if (!def || !made) return FAIL(error, TYD_INVALID, "an argument is NULL");
    *made = NULL;
    return runtime_create(def, &thread_driver, NULL, made, error);
}

void tyd_runtime_destroy(tyd_runtime *runtime) {
    if (!runtime) return;
    tyd_runtime_stop(runtime, NULL);
    node_leave(runtime);
    struct runtime_shared *shared = &runtime->shared;
    bool log_is_closed = logger_close(&shared->log);
    if (runtime->is_abandoned || !log_is_closed) return;

    for (uint32_t i = 0; runtime->cores && i < shared->core_count; i++)
        subsystems_free(&runtime->cores[i].shard);
    if (runtime->cores) munmap(runtime->cores, shared->core_count * sizeof *runtime->cores);
    node_free(runtime);
    admission_free(&runtime->admission);
    loaded_code_free(&runtime->loaded_code);
    names_free(&shared->names);
    reload_notes_free(&shared->reloads);
    store_free(&runtime->store);
    free(runtime->audiences);
    tz_database_free(&runtime->zones);
    workers_free(&runtime->workers);
    logger_free(&shared->log);
    sem_destroy(&runtime->news);
    munmap(runtime, sizeof *runtime);
}
