/* A server's life: load, start, announce, serve until a signal, stop. */
#include "server.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <tickyard/cluster.h>
#include <unistd.h>

#include "config_node.h"
#include "loading.h"
#include "privacy.h"
#include "process.h"
#include "stopping.h"
#include "support/must.h"
#include "token_path.h"

#define FILE_SCHEME "file://"

enum { REJOIN_DELAY_MS = 1000 };

static int fail(int exit_status, const tyd_error *error) {
    report("%s", error->message);
    return exit_status;
}

static int exit_status_of(tyd_status status) {
    return status == TYD_INVALID ? EXIT_BAD_INPUT : EXIT_FAILURE;
}

/* The port may be known only once it listens, so a token of its own gets its name then. */
static void name_own_token(server *self) {
    char *named = token_path_for(tyd_console_url(self->console) + strlen("http://"));
    if (named && rename(self->own_token, named) == 0) {
        free(self->own_token);
        self->own_token = named;
    } else {
        free(named);
    }
}

/* A page beside the token, as private as that, which leads a browser on. Its URL, or NULL. */
static char *write_doorway(const server *self) {
    char *url = must_format(FILE_SCHEME "%s.html", self->own_token);
    FILE *page = fopen(url + strlen(FILE_SCHEME), "we");
    if (page)
        fprintf(page, "<meta http-equiv=refresh content=\"0; url=%s\">\n",
                tyd_console_link(self->console));
    if (page && fclose(page) == 0) return url;
    free(url);
    return NULL;
}

static int start_console(server *self, const config *settings) {
    char draft[sizeof "-2147483648"];
    snprintf(draft, sizeof draft, "%d", getpid());
    self->own_token = settings->admin_token ? NULL : token_path_for(draft);
    if (self->own_token) unlink(self->own_token);
    tyd_console_def def = {settings->admin,
                           settings->admin_token ? settings->admin_token : self->own_token};
    tyd_error error;
    tyd_status status = tyd_console_start(self->runtime, &def, &self->console, &error);
    if (status != TYD_OK) return fail(exit_status_of(status), &error);

    if (self->own_token) {
        name_own_token(self);
        self->doorway = write_doorway(self);
    }
    if (def.token_file)
        tyd_runtime_log(self->runtime, TYD_LOG_INFO, "the console's token is in %s",
                        self->own_token ? self->own_token : settings->admin_token);
    self->has_lasting_token = settings->admin_token != NULL;
    return EXIT_SUCCESS;
}

/* With a `store_error`, a failure of the store goes there, and is not reported. */
static int start_runtime(server *self, const config *settings, const char *data,
                         tyd_error *store_error) {
    tyd_runtime_def def = config_listeners(settings);
    def.cores = settings->cores;
    def.backend = settings->backend;
    def.origins.items = (const char *const *)settings->origins;
    def.origins.count = settings->origin_count;
    def.data = data;
    if (!settings->store) self->data = data ? data : DEFAULT_DATA;
    def.store = settings->store;
    config_describe_node(settings, &def);
    def.limits = &settings->limits;
    def.log_level = settings->log_level;
    def.log_format = settings->log_format;
    tyd_error error;
    tyd_status status = tyd_runtime_create(&def, &self->runtime, &error);
    if (status != TYD_OK) return fail(exit_status_of(status), &error);
    config_source_attach(&self->new_settings, self->runtime, settings);
    problems faults = {0};
    status = loading_run(self->runtime, settings, NULL, &faults);
    /* A node joins as it is prepared, and what keeps it out may pass. */
    bool is_kept_out = def.nats && (status == TYD_STORE_FAILED || status == TYD_UNSUPPORTED);
    if (status != TYD_OK && !is_kept_out) return EXIT_BAD_INPUT;
    if (status == TYD_OK) status = tyd_runtime_start(self->runtime, &error);
    if (status == TYD_OK) return EXIT_SUCCESS;
    /* Its settings have worked before, so it waits for what is away. */
    self->should_rejoin =
        process_has_started_again() && (status == TYD_STORE_FAILED || status == TYD_UNAVAILABLE);
    if (is_kept_out) return EXIT_FAILURE;
    if (status != TYD_STORE_FAILED || !store_error) return fail(EXIT_FAILURE, &error);
    *store_error = error;
    return EXIT_FAILURE;
}

static int start(server *self, const config *settings) {
    tyd_error store_error = {""};
    int exit_status = start_runtime(self, settings, settings->data,
                                    settings->data_is_optional ? &store_error : NULL);
    if (store_error.message[0]) {
        tyd_runtime_destroy(self->runtime);
        self->runtime = NULL;
        report("%s", store_error.message);
        report("going on with the store in memory, so nothing from this run will be kept");
        exit_status = start_runtime(self, settings, TYD_IN_MEMORY, NULL);
    }
    return exit_status == EXIT_SUCCESS ? start_console(self, settings) : exit_status;
}

const char *server_link(const server *self, int fd) {
    if (isatty(fd) || (!self->has_lasting_token && output_is_private(fd)))
        return tyd_console_link(self->console);
    return self->doorway ? self->doorway : tyd_console_url(self->console);
}

/* If nobody reads this line, the server still serves. */
static void announce(const server *self) {
    printf("ready game=%s admin=%s backend=%s cores=%u link=%s", tyd_runtime_address(self->runtime),
           tyd_console_url(self->console), tyd_runtime_backend(self->runtime),
           tyd_runtime_core_count(self->runtime), server_link(self, STDOUT_FILENO));
    tyd_listener_info each;
    for (size_t i = 0; tyd_listener_read(self->runtime, i, &each) == TYD_OK; i++) {
        if (i == 0 && each.tls_cert) fputs(" tls=on", stdout);
        if (i > 0)
            printf("%s%s%s", i == 1 ? " also=" : ",", each.tls_cert ? "tls://" : "", each.address);
    }
    tyd_cluster_info own;
    if (tyd_cluster_read(self->runtime, &own) == TYD_OK) printf(" node=%u", own.node);
    putchar('\n');
    fflush(stdout);
}

static int serve(server *self, const config *settings, server_pastime *pastime, void *argument) {
    if (!service_thread_start(&self->service_thread, self->runtime, settings, &self->stop))
        return EXIT_FAILURE;
    announce(self);
    int exit_status = EXIT_SUCCESS;
    if (pastime) {
        exit_status = pastime(self, argument);
    } else {
        stop_signal_wait(&self->stop);
    }
    stop_signal_fire(&self->stop);
    service_thread_join(&self->service_thread);
    self->should_rejoin = self->service_thread.is_expelled;
    tyd_runtime_log(self->runtime, TYD_LOG_INFO,
                    self->should_rejoin ? "starting again, as a new node"
                                        : "stopping; a second signal exits at once");
    tyd_error error;
    self->is_stuck = stop_in_good_time(self->runtime, &error) != TYD_OK;
    if (self->is_stuck) tyd_runtime_log(self->runtime, TYD_LOG_ERROR, "%s", error.message);
    return self->is_stuck ? EXIT_FAILURE : exit_status;
}

int server_run(const config *settings, server_pastime *pastime, void *argument) {
    server self = {0};
    if (!service_thread_open(&self.service_thread) || !stop_signal_open(&self.stop))
        return EXIT_FAILURE;
    int exit_status = start(&self, settings);
    if (exit_status == EXIT_SUCCESS) {
        exit_status = serve(&self, settings, pastime, argument);
    } else if (self.should_rejoin) {
        sd_notify(false, "WATCHDOG=1");
        poll(&(struct pollfd){self.stop.fd, POLLIN, 0}, 1, REJOIN_DELAY_MS);
    }

    /* The console outlasts the cores, so that it can show what holds up a stop. */
    if (self.own_token) unlink(self.own_token);
    if (self.doorway) unlink(self.doorway + strlen(FILE_SCHEME));
    free(self.own_token);
    free(self.doorway);
    tyd_console_stop(self.console);
    tyd_runtime_destroy(self.runtime);
    config_source_free(&self.new_settings);
    stop_signal_close(&self.stop);
    service_thread_close(&self.service_thread);
    if (self.should_rejoin && !self.stop.was_signalled) process_start_again();
    /* A normal exit would run a module's destructors under its handler that is still running. */
    if (self.is_stuck) _Exit(exit_status);
    return exit_status;
}
