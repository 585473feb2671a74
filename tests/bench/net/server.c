/* What the peers' servers share with `tickyard run`: a port on loopback, and the ready line. */
#include "net/server.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "common/bench.h"

int server_listen(void) {
    endpoint address = {.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    REQUIRE(listener >= 0);
    REQUIRE(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    REQUIRE(bind(listener, &address.any, size) == 0);
    REQUIRE(listen(listener, SOMAXCONN) == 0);
    REQUIRE(getsockname(listener, &address.any, &size) == 0);

    char text[ENDPOINT_TEXT_SIZE];
    endpoint_format(&address, text);
    printf("ready game=%s\n", text);
    fflush(stdout);
    return listener;
}

static void watch(int poller, int file) {
    struct epoll_event event = {.events = EPOLLIN, .data.fd = file};
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, file, &event) == 0);
}

void server_poll(bool (*serve)(int client)) {
    enum { EVENTS_MAX = 256 };
    int listener = server_listen(), poller = epoll_create1(0);
    watch(poller, listener);
    for (;;) {
        struct epoll_event events[EVENTS_MAX];
        int count = epoll_wait(poller, events, EVENTS_MAX, -1);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == listener) {
                watch(poller, accept4(listener, NULL, NULL, SOCK_NONBLOCK));
            } else if (!serve(events[i].data.fd)) {
                close(events[i].data.fd);
            }
        }
    }
}
