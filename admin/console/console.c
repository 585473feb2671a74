/* Starts and stops a console: the library's public calls. */
#include <ctype.h>
#include <stdio.h>

#include "base/clock.h"
#include "common/error.h"
#include "routes.h"
#include "state.h"

#define DEFAULT_LISTEN "127.0.0.1:7180"

static tyd_status configure(tyd_console *self, const tyd_console_def *def, tyd_error *error) {
    const char *listen = def->listen ? def->listen : DEFAULT_LISTEN;
    tyd_error cause;
    tyd_status status = endpoint_parse_ipv4(listen, &self->server.address, &cause);
    if (status != TYD_OK) return FAIL(error, status, "the console's address: %s", cause.message);
    self->guard.is_exposed = !endpoint_is_loopback(&self->server.address);
    if (def->token_file) return token_load(&self->guard.secret, def->token_file, error);
    if (self->guard.is_exposed)
        return FAIL(error, TYD_INVALID,
                    "the console's address \"%s\" is not loopback, so it needs a token file",
                    listen);
    return token_make(&self->guard.secret)
               ? TYD_OK
               : FAIL(error, TYD_FAILED, "can't make the console's token");
}

/* A browser sends a fragment to nobody. */
static void write_link(tyd_console *self) {
    char *end = stpcpy(stpcpy(self->link, self->url), "/#token=");
    for (const char *next = self->guard.secret.text; *next; next++)
        end += snprintf(end, sizeof "%FF", isalnum((unsigned char)*next) ? "%c" : "%%%02X", *next);
}

static tyd_status serve(tyd_console *self, tyd_error *error) {
    if (!history_start(&self->history, self->runtime, self->started)) return FAIL_NO_MEMORY(error);
    tyd_status status = tyd_monitor_start_answering(self->runtime, routes_answer_node, self)
                            ? http_start(&self->server, error)
                            : FAIL(error, TYD_FAILED, "the console can't start a thread");
    if (status != TYD_OK) {
        tyd_monitor_stop_answering(self->runtime, self);
        history_stop(&self->history);
        return status;
    }
    char address[ENDPOINT_TEXT_SIZE];
    endpoint bound = http_address(&self->server);
    endpoint_format(&bound, address);
    snprintf(self->url, sizeof self->url, "http://%s", address);
    write_link(self);
    return TYD_OK;
}

tyd_status tyd_console_start(tyd_runtime *runtime, const tyd_console_def *def,
                             tyd_console **console, tyd_error *error) {
    if (console) *console = NULL;
    if (!runtime || !def || !console)
        return FAIL(error, TYD_INVALID, "tyd_console_start: only `error` may be NULL");
    if (strcmp(tyd_version(), TYD_VERSION) != 0)
        return FAIL(error, TYD_UNSUPPORTED,
                    "the console's library and the runtime's are from different releases");
    if (!tyd_monitor_server(runtime).is_running)
        return FAIL(error, TYD_INVALID, "start the runtime before its console");

    tyd_console *made = malloc(sizeof *made);
    if (!made) return FAIL_NO_MEMORY(error);
    *made = (tyd_console){runtime, clock_monotonic(),
                          (uint64_t)(clock_read(CLOCK_REALTIME) / TYD_MS(1)),
                          .server = {.handler = routes_dispatch, .user = made, .log = runtime}};
    tyd_status status = configure(made, def, error);
    if (status == TYD_OK) status = serve(made, error);
    if (status != TYD_OK) {
        free(made);
        return status;
    }
    *console = made;
    return TYD_OK;
}

const char *tyd_console_url(const tyd_console *console) {
    return console->url;
}

const char *tyd_console_link(const tyd_console *console) {
    return console->link;
}

void tyd_console_stop(tyd_console *console) {
    if (!console) return;
    http_stop(&console->server);
    tyd_monitor_stop_answering(console->runtime, console);
    history_stop(&console->history);
    free(console);
}
