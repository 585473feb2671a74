/* Kills a real server under load, as it starts and as it recovers: `bank_kills TICKYARD KILLS`.
 * TICKYARD_SEED chooses other requests and moments. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/check.h"
#include "folder.h"
#include "traffic.h"

enum { ANSWERS_MAX = 4000, KILLS_OF_A_YOUNG_STORE = 5 };

typedef struct {
    pid_t id;
    int output;
} server;

static traffic load;
static const char *command, *database;
static char folder[PATH_MAX], data[PATH_MAX], configuration[PATH_MAX + 16];
static tyd_duration start_time; /* of the latest start that was not cut short */
static struct { unsigned all, in_start, in_recovery, under_load; } kills;

static uint64_t draw(uint64_t bound) {
    return random_below(&load.random, bound);
}

/* In one start of three, accounts must leave memory all the time. */
static void write_configuration(void) {
    FILE *file = fopen(configuration, "w");
    CHECK(file);
    fprintf(file, "{\"log_level\": \"warning\", \"limits\": {\"persistent_actors\": %d}}\n",
            draw(3) == 0 ? GROUPS * ACCOUNTS_MAX * 2 / 3 : 1000);
    CHECK(fclose(file) == 0);
}

static server launch(void) {
    char cores[] = {(char)('2' + draw(3)), '\0'};
    int ends[2];
    write_configuration();
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    server started = {fork(), ends[0]};
    CHECK(started.id >= 0);
    if (started.id == 0) {
        CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
        execl(command, command, "run", configuration, "--module", "bank",
              database ? "--store" : "--data", database ? database : data, "--cores", cores,
              "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    return started;
}

/* The port in its ready line, or 0 if it has ended without one. */
static uint16_t await_ready(server self) {
    char line[512] = "";
    for (size_t size = 0; !strchr(line, '\n');) {
        CHECK(poll(&(struct pollfd){self.output, .events = POLLIN}, 1, PATIENCE_MS) == 1);
        ssize_t more = read(self.output, line + size, sizeof line - 1 - size);
        if (more <= 0) return 0;
        size += (size_t)more;
    }
    CHECK(strstr(line, "ready game=127.0.0.1:") == line);
    return port_in(line);
}

static server start_and_audit(void) {
    tyd_time launched_at = clock_monotonic();
    server started = launch();
    uint16_t port = await_ready(started);
    CHECK(port);
    start_time = clock_monotonic() - launched_at;
    traffic_connect(&load, port);
    traffic_audit(&load);
    return started;
}

static int end(server self, int signal_number) {
    int status;
    CHECK(kill(self.id, signal_number) == 0 && waitpid(self.id, &status, 0) == self.id);
    return status;
}

/* The sleep only picks the moment: nothing has to happen within it. */
static void kill_within(server self, tyd_duration span) {
    usleep((useconds_t)(draw((uint64_t)span + 1) / TYD_US(1)));
    int status = end(self, SIGKILL);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    kills.all++;
}

static void kill_in_start(void) {
    server started = launch();
    kill_within(started, start_time);
    ++*(await_ready(started) ? &kills.in_recovery : &kills.in_start);
    close(started.output);
}

/* The mail of the last run is being delivered. */
static void kill_in_recovery(void) {
    server started = launch();
    CHECK(await_ready(started));
    kill_within(started, TYD_MS(1));
    kills.in_recovery++;
    close(started.output);
}

static void kill_under_load(void) {
    server started = start_and_audit();
    traffic_load(&load, GROUPS * PAIRS + draw(1 + draw(ANSWERS_MAX)));
    kill_within(started, TYD_US(1) << draw(12));
    kills.under_load++;
    traffic_hang_up(&load);
    close(started.output);
}

static void audit_and_stop(void) {
    server started = start_and_audit();
    traffic_audit(&load);
    CHECK(end(started, SIGTERM) == 0);
    traffic_hang_up(&load);
    close(started.output);
}

/* The first tenth of the kills have a new store every few, and hit its making too. Given an empty
 * database's URL as well, they all have that store, and only the first hits its making. */
int main(int argc, char **argv) {
    CHECK(argc == 3 || argc == 4);
    database = argv[3];
    command = argv[1];
    unsigned wanted = (unsigned)strtoul(argv[2], NULL, 10), renew_at = 0;
    const char *seed = getenv("TICKYARD_SEED");
    load.random.state = seed ? strtoull(seed, NULL, 10) : 0;
    folder_make(folder, NULL);
    folder_make(data, folder);
    snprintf(configuration, sizeof configuration, "%s/bank.json", folder);
    traffic_reset(&load);
    while (kills.all < wanted) {
        if (kills.all >= renew_at && kills.all <= wanted / 10) {
            if (!database) audit_and_stop();
            folder_empty(data);
            traffic_reset(&load);
            kill_in_start();
            renew_at = database ? UINT_MAX : kills.all + KILLS_OF_A_YOUNG_STORE;
        }
        kill_under_load();
        if (kills.all < wanted && draw(4) == 0) kill_in_start();
        if (kills.all < wanted && (draw(4) == 0 || !kills.in_recovery)) kill_in_recovery();
    }
    audit_and_stop();
    folder_remove(data);
    folder_remove(folder);

    printf("%u kills: %u under load, %u before the ready line, %u just after it\n", kills.all,
           kills.under_load, kills.in_start, kills.in_recovery);
    printf("of the unanswered moves, %" PRIu64 " were kept and %" PRIu64 " dropped\n",
           load.unanswered_kept, load.unanswered_dropped);
    traffic_report(&load);
    CHECK(load.unanswered_kept + load.unanswered_dropped > 0);
    /* A few kills may all miss these. */
    CHECK(wanted < 100 || (load.unanswered_kept && load.unanswered_dropped && kills.in_start));
    return 0;
}
