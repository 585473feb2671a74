/* Writes each family of metrics. It waits for no core. */
#include "prometheus.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "common/utf8.h"
#include "history.h"
#include "monitor/monitor.h"

/* A histogram's bounds go from about 1 us to 17 s. At powers of two they are exact. */
enum { FIRST_POWER = 10, LAST_POWER = 34, POWER_STEP = 2, FAMILY_SIZE = 100 };

static void put_escaped(FILE *out, const char *text, bool is_label) {
    for (size_t size; *text; text += MAX(size, 1)) {
        size = utf8_decode(text, &(uint32_t){0});
        if (*text == '\\' || *text == '\n' || (is_label && *text == '"')) {
            fprintf(out, "\\%c", *text == '\n' ? 'n' : *text);
        } else {
            fwrite(size ? text : "?", 1, MAX(size, 1), out);
        }
    }
}

static void begin_family(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP tickyard_%s ", name);
    put_escaped(out, help, false);
    fprintf(out, "\n# TYPE tickyard_%s %s\n", name, type);
}

/* `before` is the brace or a comma. */
static void put_label(FILE *out, char before, const char *name, const char *value) {
    fprintf(out, "%c%s=\"", before, name);
    put_escaped(out, value, true);
    fputc('"', out);
}

/* With a point in any locale. */
static void put_seconds(FILE *out, uint64_t nanoseconds) {
    fprintf(out, "%" PRIu64 ".%09" PRIu64, nanoseconds / TYD_SEC(1), nanoseconds % TYD_SEC(1));
}

static void put_core_metrics(FILE *out, const tyd_runtime *runtime) {
    const tyd_metric_info *info;
    for (size_t i = 0; (info = tyd_metric_at(i)); i++) {
        char name[FAMILY_SIZE];
        snprintf(name, sizeof name, "%s%s", info->name, info->kind == TYD_COUNTER ? "_total" : "");
        begin_family(out, name, metric_kind_name(info->kind), info->help);
        for (uint32_t core = 0; core < tyd_runtime_core_count(runtime); core++) {
            int64_t value;
            tyd_metric_read(runtime, core, info->name, &value);
            fprintf(out, "tickyard_%s{core=\"%u\"} %" PRId64 "\n", name, core, value);
        }
    }
}

static void put_process(FILE *out, const tyd_runtime *runtime) {
    begin_family(out, "build_info", "gauge", "Always 1, with the version and the back end");
    fprintf(out, "tickyard_build_info{version=\"%s\",backend=\"%s\"} 1\n", tyd_version(),
            tyd_runtime_backend(runtime));
    begin_family(out, "resident_memory_bytes", "gauge", "The process's resident memory");
    fprintf(out, "tickyard_resident_memory_bytes %" PRIu64 "\n", resident_bytes());
    begin_family(out, "stuck", "gauge", "1 while the core is in code that does not return");
    for (uint32_t core = 0; core < tyd_runtime_core_count(runtime); core++) {
        fprintf(out, "tickyard_stuck{core=\"%u\"} %d\n", core,
                tyd_stuck_read(runtime, core, &(tyd_stuck){0}) == TYD_OK);
    }
    begin_family(out, "cpu_seconds_total", "counter", "Time that the core's thread has run for");
    for (uint32_t core = 0; core < tyd_runtime_core_count(runtime); core++) {
        fprintf(out, "tickyard_cpu_seconds_total{core=\"%u\"} ", core);
        put_seconds(out, (uint64_t)tyd_monitor_core(runtime, core).cpu_time);
        fputc('\n', out);
    }
}

static void put_core_histogram(FILE *out, const tyd_runtime *runtime, const char *source,
                               const char *name, uint32_t core) {
    tyd_bucket buckets[TYD_BUCKETS_MAX];
    size_t count = 0, next = 0;
    tyd_histogram_read(runtime, core, source, buckets, &count);
    uint64_t values = 0, sum = 0;
    for (int power = FIRST_POWER; power <= LAST_POWER + POWER_STEP; power += POWER_STEP) {
        bool is_last = power > LAST_POWER;
        for (; next < count && (is_last || buckets[next].max < INT64_C(1) << power); next++) {
            values += buckets[next].count;
            sum += buckets[next].count * (uint64_t)buckets[next].max;
        }
        fprintf(out, "tickyard_%s_bucket{core=\"%u\",le=\"%s", name, core, is_last ? "+Inf" : "");
        if (!is_last) put_seconds(out, UINT64_C(1) << power);
        fprintf(out, "\"} %" PRIu64 "\n", values);
    }
    fprintf(out, "tickyard_%s_sum{core=\"%u\"} ", name, core);
    put_seconds(out, sum);
    fprintf(out, "\ntickyard_%s_count{core=\"%u\"} %" PRIu64 "\n", name, core, values);
}

static void put_core_histograms(FILE *out, const tyd_runtime *runtime) {
    static const char *const all[][3] = {
        {"timer_lateness", "timer_lateness_seconds", "From a timer's tick to its handler"},
        {"step_time", "step_seconds", "The length of a step, without its sleep"}};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        begin_family(out, all[i][1], "histogram", all[i][2]);
        for (uint32_t core = 0; core < tyd_runtime_core_count(runtime); core++)
            put_core_histogram(out, runtime, all[i][0], all[i][1], core);
    }
}

enum { CALLS, ERRORS, TIME, FIGURES };

static const char *const handler_families[FIGURES][2] = {
    {"opcode_calls_total", "Calls of a handler"},
    {"opcode_errors_total", "Errors that a handler has returned"},
    {"opcode_seconds_total", "Time in a handler, by sampling"}};

typedef struct {
    FILE *out;
    int figure;
} handler_family;

/* Hooks are left out: one module may have two of a name for one type. */
static void write_handler(void *context, const void *written) {
    const handler_family *self = context;
    const handler_row *row = written;
    if (row->code.hook) return;
    fprintf(self->out, "tickyard_%s", handler_families[self->figure][0]);
    put_label(self->out, '{', "module", row->code.module);
    put_label(self->out, ',', "actor_type", row->code.actor_type);
    fprintf(self->out, ",opcode=\"%u\"} ", row->code.opcode);
    if (self->figure == TIME) {
        put_seconds(self->out, row->work.time);
    } else {
        fprintf(self->out, "%" PRIu64, self->figure == CALLS ? row->work.calls : row->work.errors);
    }
    fputc('\n', self->out);
}

static tyd_status put_handlers(FILE *out, tyd_runtime *runtime) {
    for (handler_family each = {out, 0}; each.figure < FIGURES; each.figure++) {
        begin_family(out, handler_families[each.figure][0], "counter",
                     handler_families[each.figure][1]);
        TYD_TRY(tyd_monitor_handlers(runtime, false, (row_sink){write_handler, &each}));
    }
    return TYD_OK;
}

static void write_metric(void *out, const void *written) {
    const metric_row *row = written;
    const tyd_metric_def *def = row->def;
    char name[FAMILY_SIZE];
    snprintf(name, sizeof name, "module_%s%s", def->name, def->kind == TYD_COUNTER ? "_total" : "");
    begin_family(out, name, metric_kind_name(def->kind), def->help);
    bool is_histogram = def->kind == TYD_HISTOGRAM;
    int64_t values = 0;
    for (size_t i = 0; is_histogram && i <= def->bounds.count; i++) {
        char bound[FAMILY_SIZE] = "+Inf";
        if (i < def->bounds.count) snprintf(bound, sizeof bound, "%" PRId64, def->bounds.items[i]);
        values += row->buckets[i];
        fprintf(out, "tickyard_%s_bucket{le=\"%s\"} %" PRId64 "\n", name, bound, values);
    }
    fprintf(out, "tickyard_%s%s %" PRId64 "\n", name, is_histogram ? "_sum" : "", row->value);
    if (is_histogram) fprintf(out, "tickyard_%s_count %" PRId64 "\n", name, values);
}

static void put_builds(FILE *out, tyd_runtime *runtime) {
    begin_family(out, "loaded_module_info", "gauge",
                 "Always 1. Its labels say which build of a module is running");
    tyd_module_info info;
    for (size_t i = 0; tyd_module_read(runtime, i, &info) == TYD_OK; i++) {
        fputs("tickyard_loaded_module_info", out);
        put_label(out, '{', "module", info.name);
        put_label(out, ',', "build", info.build);
        fputs("} 1\n", out);
    }
}

static void put_certificates(FILE *out, const tyd_runtime *runtime) {
    begin_family(out, "tls_certificate_expiry_seconds", "gauge",
                 "Time until a listener's certificate expires, which is negative once it has");
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(runtime, i, &each) == TYD_OK; i++) {
        if (!each.tls_cert) continue;
        fputs("tickyard_tls_certificate_expiry_seconds", out);
        put_label(out, '{', "listener", each.address);
        put_label(out, ',', "file", each.tls_cert);
        fprintf(out, "} %" PRId64 "\n",
                (each.tls_expires_at - clock_read(CLOCK_REALTIME)) / TYD_SEC(1));
    }
}

static tyd_status put_all(FILE *out, tyd_runtime *runtime) {
    put_process(out, runtime);
    put_core_metrics(out, runtime);
    put_core_histograms(out, runtime);
    TYD_TRY(put_handlers(out, runtime));
    put_builds(out, runtime);
    put_certificates(out, runtime);
    for (size_t i = 0;
         tyd_monitor_module_metrics(runtime, i, (row_sink){write_metric, out}) == TYD_OK;)
        i++;
    return TYD_OK;
}

/* No sample has a line break in it, and its name ends at a brace or a space. */
static void copy_with_node(FILE *out, char *text, const char *node) {
    for (char *line; (line = strsep(&text, "\n")) && line[0];) {
        if (line[0] == '#') {
            fprintf(out, "%s\n", line);
            continue;
        }
        const char *rest = line + strcspn(line, "{ ");
        fwrite(line, 1, (size_t)(rest - line), out);
        put_label(out, '{', "node", node);
        fprintf(out, "%s%s\n", *rest == '{' ? "," : "} ", rest + 1);
    }
}

/* NULL if memory runs out. With `plain`, it is that with the node's label. */
static char *make_text(tyd_runtime *runtime, char *plain) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    if (plain)
        copy_with_node(out, plain, tyd_monitor_node_name(runtime, tyd_monitor_node(runtime)).text);
    bool is_whole = (plain || put_all(out, runtime) == TYD_OK) && !ferror(out);
    if (fclose(out) == 0 && is_whole) return text;
    free(text);
    return NULL;
}

void prometheus_respond(const http_request *request, tyd_runtime *runtime) {
    char *text = make_text(runtime, NULL);
    if (text && tyd_monitor_node(runtime)) {
        char *plain = text;
        text = make_text(runtime, plain);
        free(plain);
    }
    if (text) {
        http_respond(request, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                     tyd_bytes_of(text, strlen(text)));
    } else {
        http_refuse(request, HTTP_INTERNAL_ERROR, "no_memory", "The server is out of memory.");
    }
    free(text);
}
