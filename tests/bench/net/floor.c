/* The floor of the echo workloads: a bare epoll server that writes back the bytes that it reads,
 * without looking at frames. */
#include <sys/socket.h>

#include "common/bench.h"
#include "net/server.h"

enum { READ_SIZE = 1 << 16 };

/* The client has too little in flight to fill a socket, so a write is never short. */
static bool echo(int client) {
    static char bytes[READ_SIZE];
    ssize_t size = recv(client, bytes, sizeof bytes, 0);
    if (size > 0) REQUIRE(send(client, bytes, (size_t)size, MSG_NOSIGNAL) == size);
    return size > 0;
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    server_poll(echo);
}
