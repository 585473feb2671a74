/* Things done to the console's own port that civetweb has no call for. */
#include "port.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { KNOCK_INTERVAL_US = 2000, KNOCKS_MAX = 100 };

int port_try_bind(const endpoint *address) {
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    int cause = bind(fd, &address->any, endpoint_size(address)) == 0 ? 0 : errno;
    close(fd);
    return cause;
}

/* 0, or the error number. */
static int knock(const endpoint *address) {
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return errno;
    /* With a full backlog, connect would otherwise wait for minutes. */
    struct timeval patience = {.tv_usec = KNOCK_INTERVAL_US};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int cause = connect(fd, &address->any, endpoint_size(address)) == 0 ? 0 : errno;
    close(fd);
    return cause;
}

void port_knock_until_closed(const endpoint *address) {
    for (int i = 0; i < KNOCKS_MAX && knock(address) != ECONNREFUSED; i++)
        usleep(KNOCK_INTERVAL_US);
}
