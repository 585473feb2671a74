/* Starts and stops a console: the library's public calls. */
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/console.h>

#include "api.h"
#include "base/address.h"
#include "common/error.h"
#include "common/sized.h"
#include "guard.h"
#include "routes.h"

#define DEFAULT_LISTEN "127.0.0.1:7180"

struct tyd_console {
    http_server server;
    api_source source;
    char url[sizeof "http://" + ADDRESS_TEXT_SIZE];
};

static tyd_status parse_listen(const char *text, struct sockaddr_in *address, tyd_error *error) {
    tyd_error cause;
    tyd_status status = address_parse(text, address, &cause);
    if (status != TYD_OK) return FAIL(error, status, "the console's address: %s", cause.message);
    if (guard_is_loopback(address->sin_addr)) return TYD_OK;
    return FAIL(error, TYD_INVALID,
                "the console's address \"%s\" is not loopback; use one such as " DEFAULT_LISTEN
                ", and reach it from elsewhere through an SSH tunnel",
                text);
}

static tyd_status serve(tyd_console *console, tyd_runtime *runtime, const char *listen,
                        tyd_error *error) {
    http_server *server = &console->server;
    console->source = api_source_of(runtime);
    *server = (http_server){.handler = routes_dispatch, .user = &console->source, .log = runtime};

    tyd_status status = parse_listen(listen, &server->address, error);
    if (status == TYD_OK) status = http_start(server, error);
    if (status != TYD_OK) return status;

    char address[ADDRESS_TEXT_SIZE];
    address_format(&server->address, address);
    snprintf(console->url, sizeof console->url, "http://%s", address);
    return TYD_OK;
}

tyd_status tyd_console_start_sized(tyd_runtime *runtime, const tyd_console_def *def,
                                   size_t def_size, tyd_console **console, tyd_error *error) {
    if (console) *console = NULL;
    if (!runtime || !def || !console) {
        return FAIL(error, TYD_INVALID, "tyd_console_start: only `error` may be NULL");
    }
    tyd_console_def options;
    if (!sized_copy(&options, sizeof options, def, def_size)) {
        return FAIL(error, TYD_UNSUPPORTED,
                    "tyd_console_def sets a field that is newer than Tickyard " TYD_VERSION);
    }

    tyd_console *made = malloc(sizeof *made);
    if (!made) return FAIL_NO_MEMORY(error);
    tyd_status status =
        serve(made, runtime, options.listen ? options.listen : DEFAULT_LISTEN, error);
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

void tyd_console_stop(tyd_console *console) {
    if (!console) return;
    http_stop(&console->server);
    free(console);
}
