/* Asks for bursts, checks every byte that every client gets, and reports the server's CPU time for
 * each message delivered. */
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "common/bench.h"
#include "common/stopwatch.h"
#include "net/client.h"
#include "net/crier.h"
#include "net/transport/frame.h"

enum { FRAME_SIZE = FRAME_HEADER_SIZE + NEWS_SIZE, WARM_UP_SHARE = 5 };

static char expected[BURST_SIZE][FRAME_SIZE];

static void run_burst(const int *sockets, size_t count) {
    client_send_empty(sockets[0], OP_BURST, 0);
    for (size_t i = 0; i < count; i++) {
        char got[sizeof expected];
        REQUIRE(recv(sockets[i], got, sizeof got, MSG_WAITALL) == sizeof got);
        REQUIRE(memcmp(got, expected, sizeof got) == 0);
    }
}

static uint64_t run_bursts(const int *sockets, size_t count, uint64_t milliseconds) {
    tyd_time enough_at = stopwatch_now() + TYD_MS((int64_t)milliseconds);
    uint64_t messages = 0;
    for (; messages == 0 || stopwatch_now() < enough_at; messages += count * BURST_SIZE)
        run_burst(sockets, count);
    return messages;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    for (int i = 0; i < BURST_SIZE; i++) {
        frame_header_write(expected[i], (frame_header){NEWS_SIZE, .opcode = OP_NEWS});
        memset(expected[i] + FRAME_HEADER_SIZE, i, NEWS_SIZE);
    }
    size_t count = bench_number("connections");
    int *sockets = bench_allocate(count, sizeof *sockets);
    for (size_t i = 0; i < count; i++) sockets[i] = client_connect_and_call(OP_JOIN);

    run_bursts(sockets, count, bench_number("ms") / WARM_UP_SHARE);
    tyd_duration before = client_server_cpu();
    uint64_t messages = run_bursts(sockets, count, bench_number("ms"));
    bench_report((double)(client_server_cpu() - before) / (double)messages);
    free(sockets);
    return 0;
}
