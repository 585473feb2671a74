/* Has every connection send its TLS hello at once, finishes each handshake and has an echo
 * answered, and reports the server's longest step, as its console has it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/bench.h"
#include "common/defs.h"
#include "net/client.h"

enum { OP_ECHO = 100, HISTORY_SIZE = 1 << 20, TWO_SAMPLES_US = 2000000 };

#define FIELD "\"step_max_ns\":"

static double longest_step_ns(void) {
    static char history[HISTORY_SIZE];
    const char *address = bench_text("admin") + strlen("http://");
    int console = client_dial(address);
    dprintf(console, "GET /api/v1/history HTTP/1.0\r\nHost: %s\r\n\r\n", address);
    REQUIRE(recv(console, history, sizeof history - 1, MSG_WAITALL) > 0);
    double longest = 0;
    for (char *at = history; (at = strstr(at, FIELD));) {
        double step = strtod(at + strlen(FIELD), &at);
        longest = MAX(longest, step);
    }
    REQUIRE(longest > 0);
    return longest;
}

int main(int argc, char **argv) {
    client_begin(argc, argv);
    size_t count = bench_number("connections");
    int *sockets = bench_allocate(count, sizeof *sockets);
    for (size_t i = 0; i < count; i++) sockets[i] = client_dial(bench_text("address"));
    client_greet_all(sockets, count);
    for (size_t i = 0; i < count; i++) client_send_empty(sockets[i], OP_ECHO, 1);
    for (size_t i = 0; i < count; i++) client_take_empty(sockets[i], OP_ECHO);
    usleep(TWO_SAMPLES_US);
    bench_report(longest_step_ns() / 1e6);
    free(sockets);
    return 0;
}
