/* The JSON routes under /api/v1/. Their field names are public, and never change. */
#include "api.h"

#include <string.h>
#include <tickyard/metrics.h>

#include "base/clock.h"
#include "common/check.h"
#include "figures.h"
#include "json.h"

enum { DEFAULT_LABELS = 100 };

api_source api_source_of(tyd_runtime *runtime) {
    return (api_source){
        .runtime = runtime,
        .started = clock_monotonic(),
        .started_unix_ms = (uint64_t)(clock_read(CLOCK_REALTIME) / TYD_MS(1)),
    };
}

/* Sends `body` if it was built whole, and frees it. */
static void respond(const http_request *request, cJSON *body, bool whole) {
    char *text = whole ? cJSON_PrintUnformatted(body) : NULL;
    cJSON_Delete(body);
    if (!text) {
        http_refuse(request, HTTP_INTERNAL_ERROR, "no_memory", "The server is out of memory.");
        return;
    }
    http_respond(request, HTTP_OK, "application/json", tyd_bytes_of(text, strlen(text)));
    cJSON_free(text);
}

/* Which run the figures are from, and when: what a reader needs to turn counters into rates. */
static bool add_times(cJSON *object, const api_source *source) {
    tyd_duration uptime = clock_monotonic() - source->started;
    return json_add_integer(object, "started_unix_ms", source->started_unix_ms) &&
           json_add_integer(object, "uptime_ms", (uint64_t)(uptime / TYD_MS(1)));
}

static bool add_identity(cJSON *object, const tyd_runtime *runtime) {
    return cJSON_AddStringToObject(object, "version", tyd_version()) &&
           cJSON_AddStringToObject(object, "backend", tyd_runtime_backend(runtime)) &&
           json_add_optional_string(object, "game_address", tyd_runtime_address(runtime)) &&
           json_add_integer(object, "cores", tyd_runtime_cores(runtime));
}

static bool add_totals(cJSON *object, const tyd_runtime *runtime) {
    static const char *const names[] = {"actors", "timers", "clients", "messages", "mailbox_depth"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!figures_add_metric(object, runtime, TYD_ALL_CORES, names[i])) return false;
    }
    return true;
}

void api_status(const http_request *request, const api_source *source) {
    cJSON *body = cJSON_CreateObject();
    bool whole = add_identity(body, source->runtime) && add_times(body, source) &&
                 add_totals(body, source->runtime);
    respond(request, body, whole);
}

static bool add_metrics(cJSON *object, const tyd_runtime *runtime, uint32_t core, uint64_t unused) {
    for (size_t i = 0; tyd_metric_at(i); i++) {
        if (!figures_add_metric(object, runtime, core, tyd_metric_at(i)->name)) return false;
    }
    return figures_add_stuck(object, runtime, core);
}

/* Adds an object for each of the first `count` cores, which `describe` fills. */
typedef bool core_describer(cJSON *object, const tyd_runtime *runtime, uint32_t core,
                            uint64_t limit);

static bool add_cores(cJSON *object, const tyd_runtime *runtime, uint64_t count,
                      core_describer *describe, uint64_t limit) {
    uint32_t total = tyd_runtime_cores(runtime);
    if (!json_add_integer(object, "total", total)) return false;

    cJSON *array = cJSON_AddArrayToObject(object, "cores");
    for (uint32_t core = 0; core < MIN(total, count); core++) {
        cJSON *item = json_append_object(array);
        if (!json_add_integer(item, "index", core) || !describe(item, runtime, core, limit))
            return false;
    }
    return array;
}

/* Leaves `limit` as it is if the request has none. False if it has been refused. */
static bool read_limit(const http_request *request, uint64_t *limit) {
    if (http_query_number(request, "limit", limit)) return true;
    http_refuse(request, HTTP_BAD_REQUEST, "bad_parameter",
                "The limit must be a whole number, such as limit=10.");
    return false;
}

void api_cores(const http_request *request, const api_source *source) {
    uint64_t limit = TYD_CORES_MAX;
    if (!read_limit(request, &limit)) return;
    cJSON *body = cJSON_CreateObject();
    respond(request, body,
            add_times(body, source) && add_cores(body, source->runtime, limit, add_metrics, 0));
}

void api_timers(const http_request *request, const api_source *source) {
    uint64_t limit = DEFAULT_LABELS;
    if (!read_limit(request, &limit)) return;
    cJSON *body = cJSON_CreateObject();
    respond(request, body,
            add_times(body, source) &&
                add_cores(body, source->runtime, TYD_CORES_MAX, figures_add_timers, limit));
}
