/* Reloads the tables or the certificates. The console does not link the gameplay library, so it
 * calls that library's service. */
#include <stdio.h>

#include "api/api.h"
#include "api/every_node.h"

#define TABLES_SERVICE "tables"
#define TABLES_PATIENCE TYD_SEC(15)

enum { OP_RELOAD_TABLES = 300, OP_CHECK_TABLES = 302, PROBLEMS_SHOWN = 100 };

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

static void reload_tables_here(exchange *self) {
    tyd_runtime *runtime = self->runtime;
    tyd_actor tables = tyd_runtime_find(runtime, TABLES_SERVICE);
    if (!tables.bits || !find_module(runtime, "game", &(tyd_module_info){0})) {
        refuse(self, HTTP_NOT_FOUND, "not_found", "There are no tables without the module game.");
        return;
    }
    if (refusal_passed_on(self)) {
        tyd_monitor_note_refused_data(runtime, TABLES_SERVICE, refusal_passed_on(self));
        return;
    }
    tyd_bytes report;
    uint16_t opcode = is_dry_run(self) ? OP_CHECK_TABLES : OP_RELOAD_TABLES;
    tyd_status status =
        tyd_runtime_call(runtime, tables, opcode, TYD_NO_BODY, TABLES_PATIENCE, &report);
    if (status == TYD_OK && opcode == OP_CHECK_TABLES) {
        json_string(self->body, "message", "The tables would be accepted. Nothing is changed.");
    } else if (status == TYD_OK) {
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

void api_reload_tables(exchange *self) {
    run_on_every_node(self, reload_tables_here);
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
