/* Readies a runtime whose modules are all loaded, on the thread that will start it. */
#include <string.h>
#include <tickyard/http.h>

#include "cluster/far_names.h"
#include "common/error.h"
#include "host/node.h"
#include "lifecycle/spawn.h"
#include "runtime/runtime.h"
#include "scheduler/context.h"
#include "scheduler/shared_data.h"

/* Services exist before any hook runs, so that every hook can find them. */
static tyd_status prepare_shards(struct runtime_shared *shared, tyd_error *error) {
    const struct catalog *catalog = &shared->first_catalog;
    for (uint32_t i = 0; i < shared->core_count; i++) {
        struct shard *shard = shared->shards[i];
        if (!shard_take_catalog(shard) || !profile_take_catalog(shard) ||
            !labels_init(&shard->timers->labels, catalog))
            return FAIL_NO_MEMORY(error);
    }
    CHECK(shared->core_count > 0);
    uint32_t services = 0, roaming = 0;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (type->def.route != TYD_SERVICE) continue;
        uint64_t id;
        struct shard *home = shared->shards[services++ % shared->core_count];
        tyd_status status =
            type_roams(shared, type)
                ? actor_reserve(home, type->def.name, &shared->cluster->services[roaming++].id)
                : actor_spawn(home, type, type->def.name, &id);
        if (status != TYD_OK)
            return FAIL(error, status, "can't spawn the service \"%s\": %s", type->def.name,
                        tyd_status_text(status));
    }
    if (shared->cluster) far_names_begin(shared->cluster);
    return TYD_OK;
}

/* Exports that nobody reads are no fault, but these are sure to be missed. */
static void warn_of_unserved_routes(struct runtime_shared *shared) {
    const struct catalog *catalog = &shared->first_catalog;
    if (catalog_find_type(catalog, "http")) return;
    for (size_t i = 0; i < catalog->module_count; i++) {
        const tyd_module_def *def = catalog_def_of(catalog, catalog->modules[i]);
        for (size_t k = 0; k < def->exports.count; k++) {
            if (strcmp(def->exports.items[k].kind, TYD_HTTP_ROUTE_KIND) == 0)
                tyd_log(context_for_module(shared->shards[0], catalog->modules[i], HOOK_GUEST),
                        TYD_LOG_WARNING,
                        "the route %s is not served, since the module http is not loaded",
                        def->exports.items[k].name);
        }
    }
}

static tyd_status prepare_modules(struct runtime_shared *shared, tyd_error *error) {
    for (size_t i = 0; i < shared->first_catalog.module_count; i++) {
        const struct module *module = shared->first_catalog.modules[i];
        const tyd_module_def *def = catalog_def_of(&shared->first_catalog, module);
        if (!def->on_prepare) continue;
        tyd_ctx *ctx = context_for_module(shared->shards[0], module, HOOK_GUEST);
        tyd_status status = def->on_prepare(ctx);
        for (uint32_t core = 0; core < shared->core_count; core++)
            shared_data_follow(shared->shards[core]);
        if (status != TYD_OK)
            return FAIL(error, status,
                        "the module \"%s\" could not be prepared, with status %d: %s", module->name,
                        status, tyd_status_text(status));
    }
    warn_of_unserved_routes(shared);
    return TYD_OK;
}

tyd_status tyd_runtime_prepare(tyd_runtime *runtime, tyd_report_fn *report, void *context,
                               tyd_error *error) {
    if (!runtime) return FAIL(error, TYD_INVALID, "the runtime is NULL");
    if (runtime->is_prepared) return FAIL(error, TYD_INVALID, "a runtime is prepared only once");
    runtime->is_prepared = true;
    runtime->persistence.has_types = catalog_has_persistent_type(&runtime->shared.first_catalog);
    struct shard *first = runtime->shared.shards[0];
    first->preparation.report = report;
    first->preparation.context = context;
    tyd_status status = node_join(runtime, error);
    if (status == TYD_OK) status = prepare_shards(&runtime->shared, error);
    if (status == TYD_OK) status = prepare_modules(&runtime->shared, error);
    first->preparation.report = NULL;
    if (status != TYD_OK) atomic_store(&runtime->phase, PHASE_DONE);
    return status;
}
