/* What an open page costs a saturated core: `bench_watcher crowd.so actors=N view=ROUTE ...`.
 * Watched and unwatched spells take turns, as a machine drifts by more than the difference. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <tickyard/console.h>
#include <tickyard/metrics.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/endpoint.h"
#include "common/bench.h"
#include "common/check.h"

static tyd_runtime *runtime;
static endpoint console_address;

static const char *token;

static uint64_t metric(const char *name) {
    int64_t value = 0;
    REQUIRE(tyd_metric_read(runtime, TYD_ALL_CORES, name, &value) == TYD_OK);
    return (uint64_t)value;
}

static void get(const char *route, const char *expected) {
    static char response[1 << 20];
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(fd, &console_address.any, endpoint_size(&console_address)) == 0);
    REQUIRE(
        dprintf(fd,
                "GET /api/v1/%s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n",
                route, token) > 0);
    ssize_t size = recv(fd, response, sizeof response - 1, MSG_WAITALL);
    REQUIRE(size > 0);
    response[size] = '\0';
    REQUIRE(strstr(response, expected));
    close(fd);
}

static void rest(tyd_duration length) {
    usleep((useconds_t)(length / TYD_US(1)));
}

/* As the page: it asks once a period, and rests for at least a quarter of one. */
static tyd_duration watch(tyd_duration period) {
    tyd_time began = clock_monotonic();
    get("status", "\"is_ready\":true");
    get(bench_text("view"), "\"unavailable\":[]");
    rest(MAX(began + period - clock_monotonic(), period / 4));
    return clock_monotonic() - began;
}

static double slowdown(tyd_duration period) {
    uint64_t first = metric("messages");
    tyd_duration watched = watch(period);
    uint64_t second = metric("messages");
    tyd_time began = clock_monotonic();
    rest(watched);
    double alone = (double)(metric("messages") - second) / (double)(clock_monotonic() - began);
    REQUIRE(second > first);
    return alone / ((double)(second - first) / (double)watched);
}

static int smallest_first(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void start(const char *module) {
    tyd_setting settings[] = {{.name = "actors", .value = bench_text("actors")}};
    tyd_error error;
    tyd_console *console;
    if (tyd_runtime_create(&(tyd_runtime_def){.cores = 1}, &runtime, &error) != TYD_OK ||
        tyd_runtime_load(runtime, &(tyd_load_def){module, .settings = TYD_LIST(settings)},
                         &error) != TYD_OK ||
        tyd_runtime_start(runtime, &error) != TYD_OK ||
        tyd_console_start(runtime, &(tyd_console_def){.listen = "127.0.0.1:0"}, &console, &error) !=
            TYD_OK ||
        endpoint_parse_ipv4(tyd_console_url(console) + strlen("http://"), &console_address,
                            &error) != TYD_OK) {
        bench_fail("%s", error.message);
    }
    token = strchr(tyd_console_link(console), '=') + 1;
    while (metric("timers") < bench_number("actors")) rest(TYD_MS(10));
}

int main(int argc, char **argv) {
    start(bench_begin(argc, argv));
    size_t spells = bench_number("spells");
    double *ratios = bench_allocate(spells, sizeof *ratios);
    for (size_t i = 0; i < spells; i++) ratios[i] = slowdown(TYD_MS(bench_number("ms")));
    qsort(ratios, spells, sizeof *ratios, smallest_first);
    bench_report(100 * ratios[spells / 2]);
    fflush(stdout);
    _Exit(0); /* the pairs never drain, so a stop would take its whole limit */
}
