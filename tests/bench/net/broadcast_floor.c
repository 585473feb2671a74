/* The floor of the broadcast workload: bare epoll, and one write for each message and client. */
#include <sys/socket.h>

#include "common/bench.h"
#include "net/crier.h"
#include "net/server.h"
#include "net/transport/frame.h"

enum { MEMBERS_MAX = 1 << 16 };

static int members[MEMBERS_MAX];
static size_t member_count;

static void send_burst(void) {
    for (int i = 0; i < BURST_SIZE; i++) {
        char frame[FRAME_HEADER_SIZE + NEWS_SIZE];
        frame_header_write(frame, (frame_header){NEWS_SIZE, .opcode = OP_NEWS});
        memset(frame + FRAME_HEADER_SIZE, i, NEWS_SIZE);
        for (size_t m = 0; m < member_count; m++)
            REQUIRE(send(members[m], frame, sizeof frame, MSG_NOSIGNAL) == sizeof frame);
    }
}

/* A client has one empty frame in flight at most. */
static bool serve(int client) {
    char frame[FRAME_HEADER_SIZE];
    if (recv(client, frame, sizeof frame, 0) != sizeof frame) return false;
    if (frame_header_read(frame).opcode == OP_BURST) {
        send_burst();
        return true;
    }
    REQUIRE(member_count < MEMBERS_MAX);
    members[member_count++] = client;
    return send(client, frame, sizeof frame, MSG_NOSIGNAL) == sizeof frame;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    server_poll(serve);
}
