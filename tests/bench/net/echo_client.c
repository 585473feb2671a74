/* Keeps echo requests in flight, checks every byte of every reply, and reports the server's CPU
 * time for each. */
#include <stdlib.h>
#include <sys/epoll.h>

#include "common/bench.h"
#include "common/stopwatch.h"
#include "net/client.h"
#include "net/transport/frame.h"

enum { OP_ECHO = 100, BODY_SIZE = 64, FRAME_SIZE = FRAME_HEADER_SIZE + BODY_SIZE };
enum { DEPTH_MAX = 64, EVENTS_MAX = 256, WARM_UP_SHARE = 5 };

typedef struct {
    int socket;
    uint32_t sent; /* requests are numbered from 1 */
    uint32_t answered;
    size_t buffered;
    char input[DEPTH_MAX * FRAME_SIZE];
} connection;

typedef struct {
    int poller;
    connection *connections;
    size_t count;
    size_t depth;
} crowd;

/* A reply has the same bytes as its request. They are an Order of modules/typed.proto. */
static void write_frame(char *frame, const connection *from, uint32_t request) {
    frame_header header = {.body_size = BODY_SIZE, .opcode = OP_ECHO, .request = request};
    frame_header_write(frame, header);
    static const char start[] = "\x08\x81\x82\x83\x84\x05\x10\x07\x1d\0\0\xc0\x3f\x20\x01\x2a\x2f";
    char *text = mempcpy(frame + FRAME_HEADER_SIZE, start, sizeof start - 1);
    memset(text, '!' + (int)((request + (uint32_t)from->socket) % 90),
           BODY_SIZE - (sizeof start - 1));
}

static size_t send_requests(connection *self, size_t count) {
    char output[DEPTH_MAX * FRAME_SIZE];
    for (size_t i = 0; i < count; i++) write_frame(output + i * FRAME_SIZE, self, ++self->sent);
    client_send(self->socket, output, count * FRAME_SIZE);
    return count;
}

static size_t take_replies(connection *self) {
    self->buffered += client_receive(self->socket, self->input + self->buffered,
                                     sizeof self->input - self->buffered);

    size_t count = self->buffered / FRAME_SIZE;
    for (size_t i = 0; i < count; i++) {
        char expected[FRAME_SIZE];
        write_frame(expected, self, ++self->answered);
        REQUIRE(memcmp(self->input + i * FRAME_SIZE, expected, FRAME_SIZE) == 0);
    }
    self->buffered %= FRAME_SIZE;
    memmove(self->input, self->input + count * FRAME_SIZE, self->buffered);
    return count;
}

/* Replaces each reply with a request for `milliseconds`, then waits for the last replies. */
static uint64_t run_load(const crowd *all, uint64_t milliseconds) {
    tyd_time enough_at = stopwatch_now() + TYD_MS((int64_t)milliseconds);
    uint64_t sent = 0, answered = 0;
    for (size_t i = 0; i < all->count; i++) sent += send_requests(&all->connections[i], all->depth);
    while (answered < sent) {
        struct epoll_event events[EVENTS_MAX];
        int ready = epoll_wait(all->poller, events, EVENTS_MAX, -1);
        bool goes_on = stopwatch_now() < enough_at;
        for (int i = 0; i < ready; i++) {
            size_t replies = take_replies(events[i].data.ptr);
            answered += replies;
            if (goes_on && replies > 0) sent += send_requests(events[i].data.ptr, replies);
        }
    }
    REQUIRE(answered == sent);
    return answered;
}

int main(int argc, char **argv) {
    client_begin(argc, argv);
    crowd all = {epoll_create1(0), NULL, bench_number("connections"), bench_number("depth")};
    REQUIRE(all.depth <= DEPTH_MAX);
    all.connections = bench_allocate(all.count, sizeof *all.connections);
    for (connection *each = all.connections; each < all.connections + all.count; each++) {
        each->socket = client_connect(all.poller, each);
    }

    run_load(&all, bench_number("ms") / WARM_UP_SHARE);
    tyd_duration before = client_server_cpu();
    uint64_t requests = run_load(&all, bench_number("ms"));
    bench_report((double)(client_server_cpu() - before) / (double)requests);
    free(all.connections);
    return 0;
}
