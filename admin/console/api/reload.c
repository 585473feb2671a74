/* Reloads modules, the tables or the certificates. The console does not link the gameplay library,
 * so it calls that library's service. */
#include <inttypes.h>
#include <stdio.h>

#include "api/api.h"

#define TABLES_SERVICE "tables"
#define TABLES_PATIENCE TYD_SEC(15)

enum { NAMES_SIZE = 4096, NAMES_MAX = 64 };
enum { OP_RELOAD_TABLES = 300, PROBLEMS_SHOWN = 100 };

static bool find_module(tyd_runtime *runtime, const char *name, tyd_module_info *info) {
    for (size_t i = 0; tyd_module_read(runtime, i, info) == TYD_OK; i++) {
        if (strcmp(info->name, name) == 0) return true;
    }
    return false;
}

static void put_reloaded(exchange *self, const tyd_reload_def *defs, size_t count,
                         tyd_reload_result result) {
    char text[200];
    tyd_module_info info;
    if (result.actors_failed > 0 || result.cores_behind > 0) {
        snprintf(text, sizeof text,
                 "The new code is in. Actors that could not migrate: %" PRIu64
                 ". Cores that are stuck, and have yet to switch: %" PRIu64 ".",
                 result.actors_failed, result.cores_behind);
        refuse(self, HTTP_INTERNAL_ERROR, "partly_reloaded", text);
    } else if (count == 1 && find_module(self->runtime, defs->name, &info)) {
        put_done(self, "Reloaded %s, as build %s.", info.name, info.build);
    } else {
        put_done(self, "Reloaded %zu modules together.", count);
    }
}

void api_reload(exchange *self) {
    char names[NAMES_SIZE], *rest = names;
    tyd_reload_def defs[NAMES_MAX] = {0};
    size_t count = 0;
    bool is_given = http_query_text(self->request, "name", names, sizeof names) && names[0];
    while (is_given && rest && count < NAMES_MAX) defs[count++].name = strsep(&rest, ",");
    if (rest) {
        refuse(self, HTTP_BAD_REQUEST, "bad_parameter",
               "The parameter name must name 1 to 64 modules, with commas between them.");
        return;
    }
    tyd_runtime *runtime = self->runtime;
    if (strcmp(names, TABLES_SERVICE) == 0 && !find_module(runtime, names, &(tyd_module_info){0})) {
        refuse(self, HTTP_CONFLICT, "not_reloaded",
               "No module is named tables. For the tables, use: tickyard ctl reload-tables");
        return;
    }
    tyd_error error;
    tyd_reload_result result;
    if (tyd_runtime_reload(runtime, defs, count, &result, &error) == TYD_OK) {
        put_reloaded(self, defs, count, result);
    } else {
        refuse(self, HTTP_CONFLICT, "not_reloaded", error.message);
    }
}

/* `report` has the errors and warnings, and a newline after each. */
static void refuse_tables(exchange *self, tyd_bytes report) {
    const char *text = report.size > 0 ? report.data : "";
    size_t size = 0;
    for (int lines = 0; size < report.size && lines < PROBLEMS_SHOWN; size++)
        lines += text[size] == '\n';
    char *message;
    if (asprintf(&message, "The tables stay as they were.%s%.*s", size ? "\n" : "",
                 (int)size - (size > 0), text) < 0) {
        self->lacks_memory = true;
        return;
    }
    refuse(self, HTTP_CONFLICT, "not_reloaded", message);
    free(message);
}

void api_reload_tables(exchange *self) {
    tyd_runtime *runtime = self->runtime;
    tyd_actor tables = tyd_runtime_find(runtime, TABLES_SERVICE);
    if (!tables.bits || !find_module(runtime, "game", &(tyd_module_info){0})) {
        refuse(self, HTTP_NOT_FOUND, "not_found", "There are no tables without the module game.");
        return;
    }
    tyd_bytes report;
    tyd_status status =
        tyd_runtime_call(runtime, tables, OP_RELOAD_TABLES, TYD_NO_BODY, TABLES_PATIENCE, &report);
    if (status == TYD_OK) {
        put_done(self, "Reloaded the tables%s.",
                 report.size > 0 ? ", with warnings: see the log" : "");
    } else if (status == TYD_INVALID || status == TYD_REFUSED || status == TYD_NO_MEMORY) {
        refuse_tables(self, report);
    } else {
        refuse(self, HTTP_UNAVAILABLE, "core_unavailable",
               "The tables' service has not answered. The log will say if it reloads them.");
    }
    tyd_runtime_release(report);
}

void api_reload_certificates(exchange *self) {
    tyd_error error;
    tyd_status status = tyd_runtime_reload_certificates(self->runtime, &error);
    if (status == TYD_OK) {
        put_done(self, "Reloaded the certificates.");
    } else if (status == TYD_NOT_FOUND) {
        refuse(self, HTTP_NOT_FOUND, "not_found", "No listener speaks TLS.");
    } else {
        refuse(self, HTTP_CONFLICT, "not_reloaded", error.message);
    }
}
