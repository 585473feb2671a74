/* The floor of the network workloads: a bare epoll server that writes back the bytes that it reads,
 * without looking at frames. */
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/bench.h"
#include "net/server.h"

enum { EVENTS_MAX = 256, READ_SIZE = 1 << 16 };

static void watch(int poller, int file) {
    struct epoll_event event = {.events = EPOLLIN, .data.fd = file};
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, file, &event) == 0);
}

/* The client has too little in flight to fill a socket, so a write is never short. */
static void echo(int client) {
    static char bytes[READ_SIZE];
    ssize_t size = recv(client, bytes, sizeof bytes, 0);
    if (size > 0) {
        REQUIRE(send(client, bytes, (size_t)size, MSG_NOSIGNAL) == size);
    } else {
        close(client);
    }
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    int listener = server_listen();
    int poller = epoll_create1(0);
    watch(poller, listener);
    for (;;) {
        struct epoll_event events[EVENTS_MAX];
        int count = epoll_wait(poller, events, EVENTS_MAX, -1);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == listener) {
                watch(poller, accept4(listener, NULL, NULL, SOCK_NONBLOCK));
            } else {
                echo(events[i].data.fd);
            }
        }
    }
}
