/* Starts the services and the nodes, starts again each that ends, and at last stops them all. */
#include "keeper.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bots/demo_bots.h"
#include "folder.h"
#include "nodes.h"
#include "services.h"
#include "support/must.h"

#define START_TIMEOUT TYD_MINUTES(2)
#define RESTART_PAUSE TYD_SEC(2)
#define STOP_PATIENCE TYD_SEC(5)

enum { STARTING_TICK_MS = 10, TICK_MS = 100 };

typedef struct {
    int demo;
    sigset_t stop_signals;
    demo_services services;
    child nodes[DEMO_NODES_MAX];
    size_t node_count;
    int exit_status;
} keeper;

static bool give_up(keeper *self, const child *cause) {
    bool was_bad_input =
        !cause->folder && WIFEXITED(cause->status) && WEXITSTATUS(cause->status) == EXIT_BAD_INPUT;
    self->exit_status = was_bad_input ? EXIT_BAD_INPUT : EXIT_FAILURE;
    return false;
}

static bool start(keeper *self, child *one) {
    return child_start(one) || give_up(self, one);
}

static void note_output(child *one) {
    if (one->is_ready) {
        child_drop_output(one);
        return;
    }
    char text[CHILD_OUTPUT_ROOM];
    const char *line = strstr(child_output(one, text), one->ready_text);
    if (!line || !strchr(line, '\n')) return;
    one->is_ready = one->was_ready = true;
    if (!one->folder) node_announce(one);
}

/* False if it has failed to start at all. */
static bool tend(keeper *self, child *one) {
    if (child_has_just_ended(one)) {
        child_report_end(one, one->was_ready ? ", and starts again in 2 s" : "");
        if (!one->was_ready) return give_up(self, one);
        one->restarts_at = clock_monotonic() + RESTART_PAUSE;
    }
    if (one->pid) note_output(one);
    bool is_due = !one->pid && one->was_ready && clock_monotonic() >= one->restarts_at;
    return !is_due || start(self, one);
}

/* False once all must stop. */
static bool tick(keeper *self, int wait_ms) {
    if (poll(&(struct pollfd){self->demo, POLLIN, 0}, 1, wait_ms) > 0 ||
        sigtimedwait(&self->stop_signals, NULL, &(struct timespec){0}) > 0)
        return false;
    bool is_sound = tend(self, &self->services.postgresql) && tend(self, &self->services.nats);
    for (size_t i = 0; is_sound && i < self->node_count; i++)
        is_sound = tend(self, &self->nodes[i]);
    return is_sound;
}

/* Until it is ready, or if it never says so, until it has ended well. */
static bool wait_for(keeper *self, child *one) {
    for (tyd_time deadline = clock_monotonic() + START_TIMEOUT; clock_monotonic() < deadline;) {
        if (one->was_ready) return true;
        if (!tick(self, STARTING_TICK_MS)) return false;
        if (one->ready_text || !child_has_just_ended(one)) continue;
        if (one->status == 0) return true;
        child_report_end(one, "");
        return give_up(self, one);
    }
    report("%s has not started in two minutes", one->name);
    return give_up(self, one);
}

static bool start_services(keeper *self) {
    demo_services *all = &self->services;
    return start(self, &all->nats) && start(self, &all->initdb) && wait_for(self, &all->initdb) &&
           start(self, &all->postgresql) && wait_for(self, &all->postgresql) &&
           wait_for(self, &all->nats);
}

/* One by one, so that they are announced in order, and a bad module is reported once. */
static bool start_nodes(keeper *self) {
    for (child *each = self->nodes; each < self->nodes + self->node_count; each++)
        if (!start(self, each) || !wait_for(self, each)) return false;
    return true;
}

static void tell_addresses(const keeper *self) {
    char *list = must_format("%s", node_address(&self->nodes[0]));
    for (size_t i = 1; i < self->node_count; i++) {
        char *longer = must_format("%s,%s", list, node_address(&self->nodes[i]));
        free(list);
        list = longer;
    }
    send(self->demo, list, strlen(list), MSG_NOSIGNAL);
    free(list);
}

static void run_in(keeper *self, const char *folder) {
    if (!services_prepare(&self->services, folder)) {
        self->exit_status = EXIT_FAILURE;
    } else if (start_services(self) && start_nodes(self)) {
        tell_addresses(self);
        while (tick(self, TICK_MS)) continue;
    }
    children_stop(self->nodes, self->node_count, STOP_PATIENCE);
    children_stop(&self->services.initdb, 1, STOP_PATIENCE);
    children_stop(&self->services.postgresql, 1, STOP_PATIENCE);
    children_stop(&self->services.nats, 1, STOP_PATIENCE);
}

int keeper_run(const keeper_def *def, int demo) {
    keeper self = {.demo = demo, .node_count = def->node_count};
    sigemptyset(&self.stop_signals);
    sigaddset(&self.stop_signals, SIGINT);
    sigaddset(&self.stop_signals, SIGTERM);
    sigaddset(&self.stop_signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &self.stop_signals, NULL);
    setsid(); /* Ctrl-C would stop the services before the nodes that need them */

    if (!services_find(&self.services)) return EXIT_FAILURE;
    for (size_t i = 0; i < self.node_count; i++)
        if (!node_prepare(&self.nodes[i], i, def->settings, def->given)) return EXIT_BAD_INPUT;
    char *folder = demo_folder_create();
    if (!folder) return EXIT_FAILURE;
    report("starting PostgreSQL and NATS in %s", folder);
    run_in(&self, folder);
    demo_folder_remove(folder);
    free(folder);
    return self.exit_status;
}
