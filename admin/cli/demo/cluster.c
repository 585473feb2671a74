/* The demo's own process, which plays the bots while the keeper runs the cluster. */
#include "cluster.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bots/demo_bots.h"
#include "cli/stop_signal.h"
#include "common/check.h"

void demo_cluster_check(const keeper_def *def, problems *faults) {
    const config *settings = def->settings;
    const struct {
        const char *flag;
        bool is_given;
    } options[] = {
        {"--data", arguments_count(def->given, "--data") > 0},
        {"--store", settings->store != NULL},
        {"--tls-cert", settings->listener.tls_cert != NULL},
        {"--proxy-protocol", settings->listener.proxy_protocol},
        {"--also-listen", settings->also_count > 0},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].is_given)
            problems_add(faults, COMMAND_LINE,
                         "--nodes has a store and plain ports of its own; leave out %s, or its key",
                         options[i].flag);
    }
}

/* Whether a signal has come, or the keeper has ended, within that time. */
static bool must_stop(int keeper, const stop_signal *stop, int wait_ms) {
    struct pollfd both[] = {{keeper, POLLIN, 0}, {stop->fd, POLLIN, 0}};
    while (poll(both, COUNT_OF(both), wait_ms) < 0 && errno == EINTR) continue;
    return (both[0].revents & POLLHUP) || both[1].revents;
}

static bool play(int keeper, const stop_signal *stop, size_t bot_count, tyd_duration joining) {
    char addresses[DEMO_NODES_MAX * ENDPOINT_TEXT_SIZE + 1] = "";
    if (must_stop(keeper, stop, -1) || recv(keeper, addresses, sizeof addresses - 1, 0) <= 0)
        return true;
    tyd_error error;
    demo_bots *bots;
    if (demo_bots_create(addresses, bot_count, NULL, stop->fd, &bots, &error) != TYD_OK) {
        report("%s", error.message);
        return false;
    }
    report(
        "running with %zu bots; kill a node to see the others take over, or press Ctrl-C to stop",
        bot_count);
    demo_bots_add(bots, bot_count, joining);
    while (!must_stop(keeper, stop, 0)) demo_bots_play(bots, TYD_MS(200));
    demo_bots_destroy(bots);
    return true;
}

static int finish(pid_t keeper, int socket) {
    close(socket);
    int status = 0;
    while (waitpid(keeper, &status, 0) < 0 && errno == EINTR) continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

int demo_cluster_run(const keeper_def *def, size_t bot_count, tyd_duration joining) {
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, no child could be waited for */
    int ends[2];
    bool is_joined = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t keeper = is_joined ? fork() : -1;
    if (keeper < 0) {
        report("can't start the nodes: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    close(ends[keeper == 0 ? 0 : 1]);
    if (keeper == 0) _exit(keeper_run(def, ends[1]));

    stop_signal stop;
    bool is_watching = stop_signal_open(&stop);
    bool has_played = is_watching && play(ends[0], &stop, bot_count, joining);
    int exit_status = finish(keeper, ends[0]);
    if (is_watching) stop_signal_close(&stop);
    return has_played ? exit_status : EXIT_FAILURE;
}
