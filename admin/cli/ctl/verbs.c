/* The verbs, and the answers that need more than one table. */
#include "ctl/verbs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "ctl/ask.h"
#include "ctl/print.h"
#include "ctl/saved_state.h"
#include "support/must.h"
#include "support/report.h"

#define TIMER_FIELDS "id due_in_ns every_ns state label opcode method module actor_type actor node?"

static const cJSON *field(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void print_section(const char *title, const cJSON *array, const char *fields) {
    if (cJSON_GetArraySize(array) == 0) return;
    printf("\n%s:\n", title);
    print_table(array, fields);
}

static void show_status(const cJSON *response) {
    print_fields(
        response,
        "is_ready node? node_name? version backend game_address cores uptime_ms actors timers "
        "clients messages mailbox_depth memory_bytes=process_memory lua_heap_bytes? "
        "lua_collections? log_level");
    const cJSON *listeners = field(response, "listeners");
    if (cJSON_GetArraySize(listeners) > 1 ||
        cJSON_IsString(field(cJSON_GetArrayItem(listeners, 0), "tls_cert")))
        print_section("Listeners", listeners,
                      "address proxy_protocol tls_cert tls_expires_unix_ms");
    print_section("Warnings", field(response, "warnings"), "severity message");
}

static void show_actor(const cJSON *response) {
    print_fields(field(response, "actor"), "id type module name display_name? node? node_name? "
                                           "core state depth mailbox_limit oldest_ns busy_ns");
    if (cJSON_IsObject(field(response, "wait"))) {
        puts("\nAwaits:");
        print_fields(field(response, "wait"), "kind actor work opcode method hook timeout_in_ns");
    }
    print_section("Links", field(response, "links"), "name actor");
    print_section("Mailbox", field(response, "mail"),
                  "count opcode method oldest_ns sender_kind sender_type sender_name sender");
    print_section("Timers", field(response, "timers"), TIMER_FIELDS);
    print_section("State", field(response, "shown"), "module section name value");
}

static void print_indented(const char *text) {
    char *lines = must_format("%s", text ? text : "");
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char *plain = plain_text(line + strspn(line, " \t"));
        printf(line == lines ? "%s\n" : "    %s\n", plain);
        free(plain);
    }
    free(lines);
}

static void show_reloads(const cJSON *reloads) {
    print_section("Last reloads", reloads, "unix_ms kind name outcome");
    const cJSON *each;
    cJSON_ArrayForEach(each, reloads) {
        if (!cJSON_IsString(field(each, "fault"))) continue;
        putchar('\n');
        print_indented(cJSON_GetStringValue(field(each, "fault")));
    }
}

static void show_modules(const cJSON *response) {
    print_table(field(response, "modules"),
                "name version build reloads calls errors time_ns previous_build");
    const cJSON *module;
    cJSON_ArrayForEach(module, field(response, "modules")) {
        const char *given = cJSON_GetStringValue(field(module, "name"));
        char *name = plain_text(given ? given : "");
        print_section(name, field(module, "metrics"), "name kind value help");
        free(name);
    }
    show_reloads(field(response, "last_reloads"));
}

static void show_slow_steps(const cJSON *response) {
    const cJSON *steps = field(response, "steps"), *step;
    if (cJSON_GetArraySize(steps) == 0) puts("No step has been slow.");
    cJSON_ArrayForEach(step, steps) {
        if (step != steps->child) putchar('\n');
        print_fields(step, "unix_ms core duration_ns input_ns handlers_ns output_ns");
        if (cJSON_GetArraySize(field(step, "handlers")) > 0)
            print_table(field(step, "handlers"),
                        "time_ns module actor_type opcode method hook actor");
    }
}

static void show_nodes(const cJSON *response) {
    if (cJSON_GetArraySize(field(response, "nodes")) == 0) {
        puts("This server is no node of a cluster.");
        return;
    }
    print_table(field(response, "nodes"),
                "number name state address release busy actors clients buckets lease_age_ns link "
                "backlog_bytes services");
    print_section("Builds", field(response, "builds"), "module build is_everywhere nodes");
}

static void show_errors(const cJSON *response) {
    const cJSON *errors = field(response, "errors"), *error;
    if (cJSON_GetArraySize(errors) == 0) puts("There has been no error in Lua.");
    cJSON_ArrayForEach(error, errors) {
        if (error != errors->child) putchar('\n');
        print_fields(error, "unix_ms count node? core module actor_type actor");
        print_indented(cJSON_GetStringValue(field(error, "traceback")));
    }
}

static const verb verbs[] = {
    {"status", .help = "Totals and warnings", "status", .show = show_status},
    {"cores", .help = "Each core's main figures", "cores", .filters = "--limit", "cores",
     "index actors timers clients messages mailbox_depth mailbox_peak memory_bytes=runtime_memory"},
    {"actors", .help = "Actors, by default the fullest mailboxes first", "actors",
     .filters = "--limit --core --search --type --sort --node", "actors",
     "id type name node? core state depth oldest_ns busy_ns display_name?"},
    {"actor", "WHICH", "One actor, by id or name, or by key with --type",
     "actors/find?q=", .filters = "--type", .show = show_actor},
    {"timers", .help = "The next timers", "timers/upcoming",
     .filters = "--limit --core --search --node", "timers", TIMER_FIELDS},
    {"opcodes", .help = "Handlers, the most time first", "opcodes", .filters = "--limit", "opcodes",
     "module actor_type opcode method hook calls errors time_ns"},
    {"schema", .help = "The requests and pushes of the modules' .proto files", "schema",
     .list = "methods", "opcode name kind message reply module origin"},
    {"modules", .help = "Modules, their own metrics, and the last reloads", "modules",
     .filters = "--limit", .show = show_modules},
    {"clients", .help = "Clients, the furthest behind first", "clients",
     .filters = "--limit --core --search --node", "clients",
     "id address connection is_encrypted account node? core open_requests unhandled_bytes "
     "unsent_bytes "
     "is_paused display_name?"},
    {"zones", .help = "Zones", "zones", .filters = "--limit --node", "zones",
     "id name node? core players monsters awake"},
    {"slow-steps", .help = "The latest slow steps, and their handlers", "slow-steps",
     .filters = "--limit", .show = show_slow_steps},
    {"errors", .help = "The latest errors in Lua, with their tracebacks", "lua-errors",
     .filters = "--limit --node", .show = show_errors},
    {"nodes", .help = "The cluster's nodes, and their builds", "nodes", .show = show_nodes},
    {"keys", .help = "The game's keys in the store, and how their values start", "keys",
     .filters = "--limit --search --prefix --after", "keys",
     "key size_bytes version is_damaged form value"},
    {"saved", .help = "Persistent actors, loaded or not", "saved",
     .filters = "--limit --search --prefix --after --type", "actors",
     "type key size_bytes node? is_loaded is_damaged"},
    {"show", "TYPE KEY", "A persistent actor's saved state, as JSON for edit",
     "saved/state?type=", .filters = "--module", .between = "&key=", .pick = saved_state_print},
    {"edit", "FILE", "Put back what show has printed, with changes; - is standard input",
     "saved/edit", "", .show = show_message, .sends_file = true},
    {"stop", "ID", "Stop an actor", "actors/", "/stop", .show = show_message},
    {"cancel", "ID", "Cancel a timer", "timers/", "/cancel", .filters = "--node",
     .show = show_message},
    {"disconnect", "ID", "Disconnect a client", "clients/", "/disconnect", .show = show_message},
    {"log-level", "LEVEL", "Keep debug, info, warning or error, and above", "log-level?level=", "",
     .show = show_message},
    {"load", "FILE", "Add a module, until a restart: a .so, a .lua, a folder or a name",
     "modules/load?path=", "", "--set --check --node", .show = show_message,
     .patience_seconds = CHANGE_SECONDS, .takes_module = true},
    {"reload", "MODULE", "Swap in its file as it is now; with A,B two at once",
     "modules/reload?name=", "", "--set --from --check --node", .show = show_message,
     .patience_seconds = CHANGE_SECONDS},
    {"rollback", "MODULE", "Put its previous build back; with A,B two at once",
     "modules/rollback?name=", "", "--check --node", .show = show_message,
     .patience_seconds = CHANGE_SECONDS},
    {"reload-tables", .help = "Read the tables' files again", "tables/reload", "", "--check --node",
     .show = show_message, .patience_seconds = CHANGE_SECONDS},
    {"reload-certificates", .help = "Read the TLS certificates and keys again",
     "certificates/reload", "", .show = show_message},
    {"backup", "FILE", "Copy the store to a new file, on the server's machine", "backup?path=", "",
     .show = show_message, .patience_seconds = 3600},
    {"drain", .help = "Hand this node's work to the others, and wait for that", "drain", "",
     .show = show_message, .patience_seconds = 3600},
    {"token", .help = "Print the token, to paste into the page"},
};

const verb *verb_at(size_t index) {
    return index < COUNT_OF(verbs) ? &verbs[index] : NULL;
}

/* Clients may choose keys, and this is meant to be pasted, so nothing in it may end the quotes. */
static void report_next(const char *next) {
    if (!next) return;
    char *rest = plain_text(next), *whole = rest;
    fputs("tickyard: there may be more; go on with --after='", stderr);
    while (rest) {
        fputs(strsep(&rest, "'"), stderr);
        fputs(rest ? "\\x27" : "'\n", stderr);
    }
    free(whole);
}

/* Notes go to standard error, so that a pipe gets the table alone. */
bool verb_show(const verb *self, const cJSON *response, const arguments *given) {
    if (self->pick) return self->pick(response, given);
    if (self->show) {
        self->show(response);
    } else {
        print_table(field(response, self->list), self->fields);
        int shown = cJSON_GetArraySize(field(response, self->list));
        double total = cJSON_GetNumberValue(field(response, "total"));
        fflush(stdout);
        if (total > shown) report("%d of %.0f are shown; see --limit", shown, total);
        report_next(cJSON_GetStringValue(field(response, "next")));
    }
    const cJSON *core;
    cJSON_ArrayForEach(core, field(response, "unavailable")) {
        report("core %d did not answer, and is left out", core->valueint);
    }
    return true;
}
