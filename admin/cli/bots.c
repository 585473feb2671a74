/* tickyard bots: loads a server that has the echo module, and reports how it did. */
#include <inttypes.h>
#include <stdio.h>

#include "base/address.h"
#include "base/clock.h"
#include "bots/swarm.h"
#include "common/check.h"
#include "config.h"
#include "stop_signal.h"

enum { DEFAULT_CLIENTS = 100, CLIENTS_MAX = 60000, DEFAULT_SECONDS = 5, SECONDS_MAX = 86400 };
enum { ECHOES_FOR_A_REMINDER = 50, REMINDER_MAX_MS = 100 };

/* How often the bots are looked over, for timeouts and for the end. */
#define ROUND TYD_MS(50)

static const flag bots_flags[] = {
    {"--connect", "HOST:PORT", "The server's game address (" DEFAULT_LISTEN ")"},
    {"--clients", "N", "How many connections to make (100)"},
    {"--seconds", "S", "How long to send for (5)"},
    {0},
};

typedef struct {
    const char *server_name;
    struct sockaddr_in server;
    size_t clients;
    tyd_duration length;
} plan;

static plan read_plan(const arguments *given, problems *faults) {
    plan self = {.server_name = arguments_text(given, "--connect", DEFAULT_LISTEN)};
    tyd_error error;
    if (address_parse(self.server_name, &self.server, &error) != TYD_OK) {
        problems_add(faults, COMMAND_LINE, "--connect: %s", error.message);
    } else if (self.server.sin_port == 0) {
        problems_add(faults, COMMAND_LINE,
                     "--connect: give the port in the server's ready line, not 0");
    }
    number_range clients = {.min = 1, .max = CLIENTS_MAX};
    number_range seconds = {.min = 0.01, .max = SECONDS_MAX, .allows_fractions = true};
    self.clients = (size_t)arguments_number(given, "--clients", clients, DEFAULT_CLIENTS, faults);
    self.length = TYD_SEC(arguments_number(given, "--seconds", seconds, DEFAULT_SECONDS, faults));
    return self;
}

static bool connect_all(swarm *bots) {
    for (size_t i = 0; i < bots->count && bots->shared.errors == 0; i++)
        bot_connect(&bots->bots[i]);
    while (swarm_is_waiting(bots) && bots->shared.errors == 0 && !bots->is_stopped) {
        swarm_serve(bots, ROUND, NULL);
    }
    return bots->shared.errors == 0;
}

/* Each bot sends its next echo as soon as its last is answered. */
static void keep_busy(bot *player) {
    random_source *random = &player->shared->random;
    if (random_below(random, ECHOES_FOR_A_REMINDER) == 0) {
        bot_send_remind(player, 1 + (uint32_t)random_below(random, REMINDER_MAX_MS));
    }
    bot_send_echo(player);
}

/* Returns how long the bots sent for: less than `length` after a signal, or if all have failed. */
static tyd_duration send_for(swarm *bots, tyd_duration length) {
    tyd_time start = clock_monotonic();
    for (size_t i = 0; i < bots->count; i++) keep_busy(&bots->bots[i]);
    tyd_duration elapsed = 0;
    do {
        swarm_serve(bots, MIN(ROUND, length - elapsed), keep_busy);
        elapsed = clock_monotonic() - start;
    } while (elapsed < length && !bots->is_stopped && swarm_is_waiting(bots));
    return elapsed;
}

static void print_latency(const histogram *latency) {
    static const struct {
        const char *name;
        double share;
    } points[] = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p99.9", 0.999}, {"max", 1}};
    printf("latency ms ");
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        uint64_t nanoseconds = histogram_quantile(latency, points[i].share);
        printf(" %s=%.3f", points[i].name, (double)nanoseconds / (double)TYD_MS(1));
    }
    printf("\n");
}

static void print_results(const swarm *bots, tyd_duration elapsed) {
    const bot_shared *totals = &bots->shared;
    uint64_t requests = totals->echoes + totals->reminders;
    double seconds = (double)elapsed / (double)TYD_SEC(1);
    printf("clients     %zu for %.2f s\n", bots->count, seconds);
    printf("requests    %" PRIu64 " (%" PRIu64 " echo, %" PRIu64 " remind)\n", requests,
           totals->echoes, totals->reminders);
    printf("throughput  %.0f a second\n", (double)requests / seconds);
    printf("errors      %" PRIu64 "\n", totals->errors);
    if (totals->echoes > 0) print_latency(&totals->latency);
}

static int measure(swarm *bots, const plan *wanted) {
    const char *first_error = bots->shared.first_error.message;
    if (!connect_all(bots)) {
        report("can't connect to %s: %s", wanted->server_name, first_error);
        return EXIT_FAILURE;
    }
    tyd_duration elapsed = send_for(bots, wanted->length);
    while (swarm_is_waiting(bots)) swarm_serve(bots, ROUND, NULL);

    print_results(bots, elapsed);
    if (!report_flush_output()) return EXIT_FAILURE;
    if (bots->shared.errors == 0) return EXIT_SUCCESS;
    report("the first error: %s", first_error);
    return EXIT_FAILURE;
}

static int run_bots(const arguments *given) {
    problems faults = {0};
    plan wanted = read_plan(given, &faults);
    if (!problems_finish(&faults)) return EXIT_BAD_INPUT;

    stop_signal stop;
    if (!stop_signal_open(&stop)) return EXIT_FAILURE;
    int status = EXIT_FAILURE;
    swarm *bots;
    tyd_error error;
    if (swarm_create(&wanted.server, wanted.clients, stop.fd, &bots, &error) == TYD_OK) {
        status = measure(bots, &wanted);
        swarm_destroy(bots);
    } else {
        report("%s", error.message);
    }
    stop_signal_close(&stop);
    return status;
}

const command bots_command = {
    .name = "bots",
    .summary = "Load a server that has the echo module, and report how it did",
    .flags = {bots_flags},
    .run = run_bots,
};
