/* A program of release 0.1, with a wheel, a simulation, and a runtime that has a console. The
 * argument is its module's file. */
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/console.h>
#include <tickyard/sim.h>
#include <tickyard/tickyard.h>
#include <tickyard/wheel.h>

enum { OP_TOUR = 7000 };

static tyd_error error;

#define REQUIRE(condition) require((condition), __LINE__)
#define OK(call) REQUIRE((call) == TYD_OK)

static void require(bool holds, int line) {
    if (holds) return;
    fprintf(stderr, "program.c:%d fails. %s\n", line, error.message);
    exit(EXIT_FAILURE);
}

static void add_due(tyd_wheel *wheel, const tyd_firing *firing) {
    *(tyd_time *)firing->user += firing->due;
}

static void use_wheel(void) {
    tyd_wheel *wheel;
    tyd_time sum = 0;
    OK(tyd_wheel_create(&(tyd_wheel_def){.tick = TYD_MS(10)}, &wheel));
    tyd_wheel_timer_def thrice = {
        .every = TYD_SEC(1), .count = 3, .missed = TYD_CATCH_UP, .fn = add_due, .user = &sum};
    OK(tyd_wheel_start(wheel, &thrice, NULL));
    for (int second = 0; second < 10; second++) tyd_wheel_advance(wheel, TYD_SEC(second));
    REQUIRE(sum == TYD_SEC(1 + 2 + 3));
    tyd_wheel_destroy(wheel);
}

static void start(tyd_runtime *runtime, const char *path) {
    OK(tyd_runtime_load(runtime, &(tyd_load_def){.path = "game"}, &error));
    OK(tyd_runtime_load(runtime, &(tyd_load_def){.path = path}, &error));
    OK(tyd_runtime_start(runtime, &error));
}

static void use_simulator(const char *path) {
    tyd_sim *sim;
    tyd_sim_client *client;
    OK(tyd_sim_create(&(tyd_sim_def){.cores = 3, .limits = &(tyd_limits){.mailbox = 50}}, &sim,
                      &error));
    start(tyd_sim_runtime(sim), path);
    OK(tyd_sim_connect(sim, &client));
    tyd_frame frame = {.opcode = OP_TOUR, .request = 9};
    OK(tyd_sim_send(client, frame));
    tyd_sim_advance(sim, TYD_SEC(1));
    OK(tyd_sim_receive(client, &frame));
    REQUIRE(frame.request == 9 && frame.status == TYD_OK);
    tyd_sim_destroy(sim);
}

static void use_runtime(const char *path) {
    tyd_runtime *runtime;
    tyd_console *console;
    OK(tyd_runtime_create(&(tyd_runtime_def){.cores = 1, .data = TYD_IN_MEMORY}, &runtime, &error));
    start(runtime, path);
    OK(tyd_console_start(runtime, &(tyd_console_def){.listen = "127.0.0.1:0"}, &console, &error));

    tyd_module_info module;
    int64_t actors;
    OK(tyd_runtime_reload(runtime, &(tyd_reload_def){.name = "veteran"}, 1, NULL, &error));
    REQUIRE(tyd_module_read(runtime, 1, &module) == TYD_OK && module.reloads == 1);
    OK(tyd_metric_read(runtime, TYD_ALL_CORES, "actors", &actors));
    REQUIRE(actors > 0);
    tyd_console_stop(console);
    OK(tyd_runtime_stop(runtime, &error));
    tyd_runtime_destroy(runtime);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    use_wheel();
    use_simulator(argv[1]);
    use_runtime(argv[1]);
    return EXIT_SUCCESS;
}
