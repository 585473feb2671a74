/* tickyard bots: loads a server, and reports how it did. */
#include <inttypes.h>
#include <stdio.h>

#include "bots/swarm.h"
#include "common/input/text_file.h"
#include "connect_flag.h"
#include "schema_flags.h"
#include "stop_signal.h"

enum { DEFAULT_CLIENTS = 100, CLIENTS_MAX = 60000, DEFAULT_SECONDS = 5, SECONDS_MAX = 86400 };
enum { RATE_MAX = 100000000 };

static const flag bots_flags[] = {
    CONNECT_FLAG,
    {"--script", "FILE", "The requests to send, as talk takes them (those of the echo module)"},
    {"--transport", "NAME", "tcp or websocket (tcp)"},
    {"--clients", "N", "How many connections to make (100)"},
    {"--seconds", "S", "How long to send for (5)"},
    {"--rate", "N", "Requests a second, from all of them together (flat out)"},
    {0},
};

typedef struct {
    const char *server_name;
    endpoint server;
    tls_client_def tls;
    connection_transport transport;
    size_t clients;
    tyd_duration length;
    double rate; /* 0 for flat out */
} plan;

static connection_transport read_transport(const arguments *given, problems *faults) {
    const char *name = arguments_text(given, "--transport", "tcp");
    if (strcmp(name, "websocket") == 0) return CONNECTION_WEBSOCKET;
    if (strcmp(name, "tcp") != 0) {
        problems_add(faults, COMMAND_LINE,
                     "--transport: found \"%.80s\"; expected tcp or websocket", name);
    }
    return CONNECTION_TCP;
}

static plan read_plan(const arguments *given, problems *faults) {
    plan self = {.server_name = arguments_text(given, "--connect", DEFAULT_LISTEN)};
    self.server = connect_flag_read(given, faults);
    self.tls = connect_flag_tls(given);
    self.transport = read_transport(given, faults);
    number_range clients = {.min = 1, .max = CLIENTS_MAX};
    number_range seconds = {.min = 0.01, .max = SECONDS_MAX, .allows_fractions = true};
    number_range rate = {.min = 0.01, .max = RATE_MAX, .allows_fractions = true};
    self.clients = (size_t)arguments_number(given, "--clients", clients, DEFAULT_CLIENTS, faults);
    self.length = TYD_SEC(arguments_number(given, "--seconds", seconds, DEFAULT_SECONDS, faults));
    self.rate = arguments_number(given, "--rate", rate, 0, faults);
    return self;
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
    uint64_t requests = totals->answers + totals->reminders;
    double seconds = (double)elapsed / (double)TYD_SEC(1);
    printf("clients     %zu for %.2f s\n", bots->count, seconds);
    if (totals->script) {
        printf("requests    %" PRIu64 " (%" PRIu64 " refused)\n", requests, totals->refusals);
    } else {
        printf("requests    %" PRIu64 " (%" PRIu64 " echo, %" PRIu64 " remind)\n", requests,
               totals->answers, totals->reminders);
    }
    printf("throughput  %.0f a second\n", (double)requests / seconds);
    printf("errors      %" PRIu64 "\n", totals->errors);
    if (totals->answers > 0) print_latency(&totals->latency);
}

static int measure(swarm *bots, const plan *wanted) {
    const char *first_error = bots->shared.first_error.message;
    if (!swarm_connect(bots)) {
        report("can't %s %s: %s", bots->shared.script ? "start the script at" : "connect to",
               wanted->server_name, first_error);
        return EXIT_FAILURE;
    }
    print_results(bots, swarm_send(bots, wanted->rate, wanted->length));
    if (!report_flush_output()) return EXIT_FAILURE;
    if (bots->has_fallen_behind) {
        report("one thread can't send %.0f requests a second here; lower --rate, or share it among "
               "several of these commands",
               wanted->rate);
    }
    if (bots->shared.errors > 0) report("the first error: %s", first_error);
    return bots->has_fallen_behind || bots->shared.errors > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int load(plan wanted, const script *requests) {
    stop_signal stop;
    if (!stop_signal_open(&stop)) return EXIT_FAILURE;
    int status = EXIT_FAILURE;
    swarm *bots;
    tyd_error error;
    connection_group_def def = bot_group_def(wanted.server, wanted.transport);
    def.tls = wanted.tls;
    if (swarm_create(&def, wanted.clients, stop.fd, &bots, &error) == TYD_OK) {
        bots->shared.script = requests;
        status = measure(bots, &wanted);
        swarm_destroy(bots);
    } else {
        report("%s", error.message);
    }
    stop_signal_close(&stop);
    return status;
}

static int run_bots(const arguments *given) {
    problems faults = {0};
    plan wanted = read_plan(given, &faults);
    const char *path = arguments_text(given, "--script", NULL);
    vocabulary known = path ? schema_flags_read(given, &faults) : (vocabulary){0};
    script requests = {0};
    if (path && faults.count == 0) {
        char *text = text_read((text_source){.path = path}, &faults);
        script_read(&requests, &known, text, path, &faults);
        free(text);
    }
    int status = problems_finish(&faults) ? load(wanted, path ? &requests : NULL) : EXIT_BAD_INPUT;
    script_free(&requests);
    vocabulary_free(&known);
    return status;
}

const command bots_command = {
    .name = "bots",
    .summary = "Load a server with a script of requests, and report how it did",
    .flags = {bots_flags, schema_flags},
    .run = run_bots,
};
