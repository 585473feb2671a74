/* A server's life: load, start, announce, serve until a signal, stop. */
#include "server.h"

#include <stdio.h>

#include "loading.h"

static int fail(int exit_status, const tyd_error *error) {
    report("%s", error->message);
    return exit_status;
}

static int exit_status_of(tyd_status status) {
    return status == TYD_INVALID ? EXIT_BAD_INPUT : EXIT_FAILURE;
}

static int start(server *self, const config *settings) {
    tyd_runtime_def def = {
        .cores = settings->cores,
        .backend = settings->backend,
        .listen = settings->listen,
        .limits = &settings->limits,
        .log_level = settings->log_level,
        .log_format = settings->log_format,
    };
    tyd_error error;
    tyd_status status = tyd_runtime_create(&def, &self->runtime, &error);
    if (status != TYD_OK) return fail(exit_status_of(status), &error);
    problems faults = {0};
    if (!loading_run(self->runtime, settings, NULL, &faults)) return EXIT_BAD_INPUT;
    if (tyd_runtime_start(self->runtime, &error) != TYD_OK) return fail(EXIT_FAILURE, &error);

    tyd_console_def console = {.listen = settings->admin};
    status = tyd_console_start(self->runtime, &console, &self->console, &error);
    return status == TYD_OK ? EXIT_SUCCESS : fail(exit_status_of(status), &error);
}

/* If nobody reads this line, the server still serves. */
static void announce(const server *self) {
    printf("ready game=%s admin=%s backend=%s cores=%u\n", tyd_runtime_address(self->runtime),
           tyd_console_url(self->console), tyd_runtime_backend(self->runtime),
           tyd_runtime_cores(self->runtime));
    fflush(stdout);
}

static int serve(server *self, server_pastime *pastime, void *argument) {
    announce(self);
    int exit_status = EXIT_SUCCESS;
    if (pastime) {
        exit_status = pastime(self, argument);
    } else {
        stop_signal_wait(&self->stop);
    }
    tyd_runtime_log(self->runtime, TYD_LOG_INFO, "stopping; a second signal exits at once");
    tyd_error error;
    self->is_stuck = tyd_runtime_stop(self->runtime, &error) != TYD_OK;
    if (self->is_stuck) tyd_runtime_log(self->runtime, TYD_LOG_ERROR, "%s", error.message);
    return self->is_stuck ? EXIT_FAILURE : exit_status;
}

int server_run(const config *settings, server_pastime *pastime, void *argument) {
    server self = {0};
    if (!stop_signal_open(&self.stop)) return EXIT_FAILURE;
    int exit_status = start(&self, settings);
    if (exit_status == EXIT_SUCCESS) exit_status = serve(&self, pastime, argument);

    /* The console outlasts the cores, so that it can show what holds up a stop. */
    tyd_console_stop(self.console);
    tyd_runtime_destroy(self.runtime);
    stop_signal_close(&self.stop);
    /* A normal exit would run a module's destructors under its handler that is still running. */
    if (self.is_stuck) _Exit(exit_status);
    return exit_status;
}
