/* Makes and frees a runtime, and answers other threads' calls to it. */
#include "runtime/runtime.h"

#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/limits.h"
#include "catalog/modules.h"
#include "common/error.h"
#include "event/fanout.h"
#include "host/cpus.h"
#include "host/threads.h"
#include "message/core_rings.h"
#include "runtime/step.h"
#include "scheduler/posts.h"
#include "store/sqlite.h"

#define DEFAULT_DATA "tickyard-data"

static tyd_status configure(tyd_runtime *runtime, const tyd_runtime_def *def, tyd_error *error) {
    if (def->cores > TYD_CORES_MAX) {
        return FAIL(error, TYD_INVALID, "%u cores are too many; the most is %d", def->cores,
                    TYD_CORES_MAX);
    }
    if ((unsigned)def->backend > TYD_BACKEND_EPOLL) {
        return FAIL(error, TYD_INVALID, "there is no back end %u", def->backend);
    }
    if ((unsigned)def->log_format > TYD_LOG_JSON) {
        return FAIL(error, TYD_INVALID, "there is no log format %u", def->log_format);
    }
    if (def->data && !def->data[0])
        return FAIL(error, TYD_INVALID, "the data folder's path is empty");
    tyd_limits *limits = &runtime->shared.limits;
    if (def->limits) *limits = *def->limits;
    runtime->shared.core_count = def->cores ? def->cores : cpus_usable();
    runtime->backend = def->backend;
    runtime->leaves_signals = def->leaves_signals;
    runtime->listens = def->listen != NULL;
    runtime->admission.expects_proxy = def->proxy_protocol;
    runtime->given_limits = *limits;
    tyd_status status = limits_resolve(limits, error);
    if (status == TYD_OK && def->listen)
        status = endpoint_parse(def->listen, &runtime->address, error);
    return status == TYD_OK ? sites_configure(&runtime->admission.sites, def, error) : status;
}

static bool make_cores(tyd_runtime *runtime, uint64_t seed, tyd_time now) {
    struct runtime_shared *shared = &runtime->shared;
    size_t size = shared->core_count * sizeof *runtime->cores;
    runtime->cores = aligned_alloc(CACHE_LINE, size);
    if (!runtime->cores) return false;
    memset(runtime->cores, 0, size);

    for (uint32_t i = 0; i < shared->core_count; i++) {
        runtime->cores[i].runtime = runtime;
        sem_init(&runtime->cores[i].stack_request.filled, 0, 0);
        runtime->cores[i].shard = shared->shards[i] = shard_create(shared, i, seed, now);
        if (!shared->shards[i]) return false;
        records_init(&runtime->cores[i].records, shared->shards[i]);
    }
    core_rings_connect(shared);
    return true;
}

static uint64_t any_seed(void) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) == sizeof seed) return seed;
    return (uint64_t)clock_read(CLOCK_REALTIME);
}

tyd_status runtime_create(const tyd_runtime_def *def, const struct driver *driver,
                          const tyd_time *virtual_now, tyd_runtime **made, tyd_error *error) {
    tyd_runtime *runtime =
        mmap(NULL, sizeof *runtime, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (runtime == MAP_FAILED) return FAIL_NO_MEMORY(error);
    struct runtime_shared *shared = &runtime->shared;
    if (logger_open(&shared->log, def->log_level, def->log_format, virtual_now) != TYD_OK) {
        munmap(runtime, sizeof *runtime);
        return FAIL_NO_MEMORY(error);
    }
    runtime->driver = driver;
    runtime->listener = -1;
    atomic_init(&runtime->backend_name, "");
    sem_init(&runtime->news, 0, 0);
    for (size_t i = 0; i < DRAIN_SLOTS; i++) sem_init(&shared->drains.slots[i].answered, 0, 0);
    workers_init(&shared->workers);
    workers_init(&shared->store_queue);
    shared->persistence = &records_persistence;

    tyd_status status = configure(runtime, def, error);
    loaded_code_init(&runtime->loaded_code, shared);
    uint64_t seed = def->seed || virtual_now ? def->seed : any_seed();
    runtime->admission.hash_key = virtual_now ? seed : any_seed();
    if (status == TYD_OK &&
        !(names_init(&shared->names, (size_t)shared->limits.names) &&
          store_init(&runtime->store, shared,
                     def->data || virtual_now ? def->data : DEFAULT_DATA) &&
          catalog_init(&shared->first_catalog) && fanout_init(shared) &&
          make_cores(runtime, seed, virtual_now ? *virtual_now : clock_monotonic()))) {
        status = FAIL_NO_MEMORY(error);
    }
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
    struct runtime_shared *shared = &runtime->shared;
    bool log_is_closed = logger_close(&shared->log);
    if (runtime->is_abandoned || !log_is_closed) return;

    for (uint32_t i = 0; runtime->cores && i < shared->core_count; i++) {
        core_destroy(&runtime->cores[i]);
    }
    if (runtime->listens && runtime->listener >= 0) close(runtime->listener);
    free(runtime->cores);
    admission_free(&runtime->admission);
    loaded_code_free(&runtime->loaded_code);
    names_free(&shared->names);
    names_free(&shared->persistent_names);
    store_free(&runtime->store);
    workers_free(&shared->store_queue);
    free(shared->topic_counts);
    tz_database_free(&shared->zones);
    workers_free(&shared->workers);
    logger_free(&shared->log);
    sem_destroy(&runtime->news);
    munmap(runtime, sizeof *runtime);
}

tyd_status tyd_post(tyd_runtime *runtime, tyd_actor to, uint16_t opcode, tyd_bytes body) {
    if (!runtime || !body_is_valid(body)) return TYD_INVALID;
    if (to.bits == 0 || id_core(to.bits) >= runtime->shared.core_count) return TYD_NOT_FOUND;
    struct shard *shard = runtime->shared.shards[id_core(to.bits)];
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) return TYD_STOPPED;

    /* Shutdown waits for a post that passes the second check, so that none is lost. */
    atomic_fetch_add(&shard->posting, 1);
    bool is_running = atomic_load(&runtime->phase) == PHASE_RUNNING;
    tyd_status status = is_running ? posts_add(shard, to, opcode, body) : TYD_STOPPED;
    atomic_fetch_sub(&shard->posting, 1);
    if (atomic_load(&runtime->phase) != PHASE_RUNNING) sem_post(&runtime->news);
    return status;
}

tyd_status tyd_runtime_back_up(tyd_runtime *runtime, const char *path, tyd_error *error) {
    if (!runtime || !path || !path[0])
        return FAIL(error, TYD_INVALID, "a backup needs a file's path");
    return sqlite_back_up(runtime->store.folder, path, error);
}

tyd_actor tyd_runtime_find(const tyd_runtime *runtime, const char *name) {
    return runtime ? names_find(&runtime->shared.names, name) : (tyd_actor){0};
}

void tyd_runtime_log(tyd_runtime *runtime, tyd_log_level level, const char *format, ...) {
    if (!runtime || !format) return;
    va_list arguments;
    va_start(arguments, format);
    logger_write(&runtime->shared.log, level, (log_source){.core = LOG_NO_CORE}, format, arguments);
    va_end(arguments);
}

uint32_t tyd_runtime_core_count(const tyd_runtime *runtime) {
    return runtime ? runtime->shared.core_count : 0;
}

const char *tyd_runtime_backend(const tyd_runtime *runtime) {
    return runtime ? atomic_load(&runtime->backend_name) : "";
}

const char *tyd_runtime_address(const tyd_runtime *runtime) {
    return runtime && atomic_load(&runtime->phase) >= PHASE_RUNNING ? runtime->address_text : "";
}

const char *tyd_version(void) {
    return TYD_VERSION;
}
