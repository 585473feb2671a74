/* What load clients share: connections to the server, and its CPU time. */
#include "net/client.h"

#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/endpoint.h"
#include "common/bench.h"
#include "net/transport/frame.h"

enum { SETTLING_US = 2000 };

static int dial(void) {
    endpoint address;
    tyd_error error;
    if (endpoint_parse_ipv4(bench_text("address"), &address, &error) != TYD_OK) {
        bench_fail("%s", error.message);
    }
    int file = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(file >= 0);
    REQUIRE(setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    REQUIRE(connect(file, &address.any, endpoint_size(&address)) == 0);
    return file;
}

void client_send_empty(int socket, uint16_t opcode, uint32_t request) {
    char frame[FRAME_HEADER_SIZE];
    frame_header_write(frame, (frame_header){.opcode = opcode, .request = request});
    REQUIRE(send(socket, frame, sizeof frame, MSG_NOSIGNAL) == sizeof frame);
}

void client_call_empty(int socket, uint16_t opcode) {
    client_send_empty(socket, opcode, 1);
    char frame[FRAME_HEADER_SIZE];
    REQUIRE(recv(socket, frame, sizeof frame, MSG_WAITALL) == sizeof frame);
    frame_header reply = frame_header_read(frame);
    REQUIRE(reply.opcode == opcode && reply.status == 0 && reply.request == 1);
}

int client_connect_and_call(uint16_t opcode) {
    int file = dial();
    client_call_empty(file, opcode);
    return file;
}

int client_connect(int poller, void *user) {
    int file = dial();
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = user};
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, file, &event) == 0);
    return file;
}

tyd_duration client_server_cpu(void) {
    clockid_t clock;
    REQUIRE(clock_getcpuclockid((pid_t)bench_number("server"), &clock) == 0);
    usleep(SETTLING_US);
    return clock_read(clock);
}
