/* Answers the calls that only look at a runtime. */
#include "common/error.h"
#include "runtime/runtime.h"
#include "store/transfer.h"

tyd_status tyd_runtime_back_up(tyd_runtime *runtime, const char *path, tyd_error *error) {
    if (!runtime || !path || !path[0])
        return FAIL(error, TYD_INVALID, "a backup needs a file's path");
    return store_back_up(&runtime->store, path, error);
}

tyd_runtime *tyd_runtime_of(const tyd_ctx *ctx) {
    return CONTAINER_OF(ctx->shard->shared, tyd_runtime, shared);
}

bool tyd_is_simulated(const tyd_ctx *ctx) {
    return !tyd_runtime_of(ctx)->driver->has_threads;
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

const char *tyd_version(void) {
    return TYD_VERSION;
}
