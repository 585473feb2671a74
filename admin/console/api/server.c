/* The server's status, its cores' metrics, and their history. */
#include "api/api.h"
#include "api/warnings.h"

enum { CORE_SAMPLES_MAX = 20000 };

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};

const char *server_obstacle(tyd_runtime *runtime) {
    server_row server = tyd_monitor_server(runtime);
    if (!server.is_running) return "The server is stopping.";
    tyd_cluster_info node;
    if (tyd_cluster_read(runtime, &node) == TYD_OK) {
        if (node.is_expelled) return "The node is out of the cluster.";
        if (node.is_suspended) return "The node is suspended, as its lease has run out.";
        if (node.state == TYD_NODE_DRAINING) return "The node is draining.";
    }
    if (tyd_stuck_read(runtime, TYD_ALL_CORES, &(tyd_stuck){0}) == TYD_OK)
        return "A core is stuck.";
    return server.store_fault.message[0] ? "The store is failing." : NULL;
}

static void put_listeners(json array, const tyd_runtime *runtime) {
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++) {
        json item = json_object(array, NULL);
        json_string(item, "address", each.address);
        json_boolean(item, "proxy_protocol", each.proxy_protocol);
        json_optional(item, "tls_cert", each.tls_cert);
        json_optional_integer(item, "tls_expires_unix_ms",
                              each.tls_cert ? each.tls_expires_at / TYD_MS(1) : -1);
    }
}

static void put_console_address(exchange *self) {
    char address[ENDPOINT_TEXT_SIZE];
    endpoint bound = http_address(&self->console->server);
    endpoint_format(&bound, address);
    json_string(self->body, "console_address", address);
}

/* A core has no heap until a script has run there. */
static void put_lua(exchange *self) {
    uint64_t heap = core_metric(self->runtime, TYD_ALL_CORES, "lua_bytes");
    if (heap == 0) return;
    json_integer(self->body, "lua_heap_bytes", heap);
    put_metric(self->body, self->runtime, TYD_ALL_CORES, "lua_collections");
    json_signed(self->body, "lua_core_limit_bytes",
                tyd_monitor_server(self->runtime).lua_bytes_max);
}

void api_status(exchange *self) {
    static const char *const totals[] = {"actors", "timers", "clients", "messages",
                                         "mailbox_depth"};
    const tyd_runtime *runtime = self->runtime;
    json_string(self->body, "version", tyd_version());
    json_string(self->body, "backend", tyd_runtime_backend(runtime));
    json_optional(self->body, "game_address", tyd_runtime_address(runtime));
    put_console_address(self);
    put_node(self, self->body, tyd_monitor_node(runtime));
    put_listeners(json_array(self->body, "listeners"), runtime);
    json_integer(self->body, "cores", tyd_runtime_core_count(runtime));
    put_run(self);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        put_metric(self->body, runtime, TYD_ALL_CORES, totals[i]);
    json_integer(self->body, "memory_bytes", resident_bytes());
    put_lua(self);
    json_boolean(self->body, "is_ready", !server_obstacle(self->runtime));
    tyd_log_level level = tyd_monitor_server(self->runtime).log_level;
    json_string(self->body, "log_level",
                log_level_names[MIN(level, TYD_LOG_ERROR) - TYD_LOG_DEBUG]);
    json_string(self->body, "token_guards", "everything");
    warnings_write(self->console, self->body);
}

static void put_stuck(json object, const tyd_runtime *runtime, uint32_t core) {
    tyd_stuck stuck;
    if (tyd_stuck_read(runtime, core, &stuck) != TYD_OK) {
        json_null(object, "stuck");
        return;
    }
    json item = json_object(object, "stuck");
    json_string(item, "module", stuck.module);
    json_optional(item, "actor_type", stuck.actor_type);
    json_id(item, "actor", stuck.actor.bits);
    json_optional(item, "hook", stuck.hook);
    json_optional_integer(item, "opcode", stuck.hook[0] ? -1 : (int64_t)stuck.opcode);
    json_signed(item, "duration_ms", stuck.duration / TYD_MS(1));
}

void api_cores(exchange *self) {
    size_t limit = ask_limit(self, TYD_CORES_MAX, tyd_runtime_core_count(self->runtime));
    put_run(self);
    json_integer(self->body, "total", tyd_runtime_core_count(self->runtime));
    json cores = json_array(self->body, "cores");
    for (uint32_t core = 0; core < limit; core++) {
        json item = json_object(cores, NULL);
        json_integer(item, "index", core);
        for (size_t i = 0; tyd_metric_at(i); i++)
            put_metric(item, self->runtime, core, tyd_metric_at(i)->name);
        put_stuck(item, self->runtime, core);
    }
}

static double rounded(double value) {
    return (double)(int64_t)(value * 10000 + 0.5) / 10000;
}

static void put_sample(json object, const sample *taken, uint32_t core_count) {
    json_integer(object, "uptime_ms", taken->uptime_ms);
    json_integer(object, "unix_ms", taken->unix_ms);
    json_integer(object, "memory_bytes", taken->memory);
    json cores = json_array(object, "cores");
    for (const core_sample *each = taken->cores; each < taken->cores + core_count; each++) {
        json item = json_object(cores, NULL);
        json_number(item, "busy", rounded(each->busy));
        json_integer(item, "step_p99_ns", each->step_p99);
        json_integer(item, "step_max_ns", each->step_max);
        json_number(item, "messages_per_second", rounded(each->messages_per_second));
        json_integer(item, "mailbox_depth", each->mailbox_depth);
        json_integer(item, "actors", each->actors);
        json_integer(item, "timers", each->timers);
        json_integer(item, "clients", each->clients);
        json_integer(item, "memory_bytes", each->memory);
        json_integer(item, "lua_bytes", each->lua_heap);
        json_integer(item, "lua_collections", each->lua_collections);
        json_integer(item, "lateness_p99_ns", each->lateness_p99);
    }
}

void api_history(exchange *self) {
    history *past = &self->console->history;
    uint64_t since = ask_number(self, "since_ms", 0);
    size_t limit =
        ask_limit(self, HISTORY_SAMPLES, CORE_SAMPLES_MAX / tyd_runtime_core_count(self->runtime));
    put_run(self);
    json_signed(self->body, "interval_ms", HISTORY_INTERVAL / TYD_MS(1));
    json samples = json_array(self->body, "samples");

    pthread_mutex_lock(&past->lock);
    size_t left = 0;
    while (history_at(past, left) && history_at(past, left)->uptime_ms > since) left++;
    for (; left > 0 && limit > 0; limit--)
        put_sample(json_object(samples, NULL), history_at(past, --left),
                   tyd_runtime_core_count(self->runtime));
    pthread_mutex_unlock(&past->lock);
    json_boolean(self->body, "has_more", left > 0);
}
