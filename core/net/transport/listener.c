/* Opens the socket that clients connect to. */
#include "net/transport/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include "base/retry_in_use.h"
#include "common/error.h"
#include "net/transport/admission.h"

enum { BACKLOG = 65535, FILES_KEPT_BACK = 64, FILES_PER_CORE = 5 };

/* Connections inherit these. Keep-alive finds a peer that died while it was owed a reply, when the
 * idle limit does not apply. */
static bool set_options(int fd) {
    static const struct {
        int level, name, value;
    } options[] = {
        {SOL_SOCKET, SO_REUSEADDR, 1},    {IPPROTO_TCP, TCP_NODELAY, 1},
        {SOL_SOCKET, SO_KEEPALIVE, 1},    {IPPROTO_TCP, TCP_KEEPIDLE, 60},
        {IPPROTO_TCP, TCP_KEEPINTVL, 10}, {IPPROTO_TCP, TCP_KEEPCNT, 6},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (setsockopt(fd, options[i].level, options[i].name, &options[i].value, sizeof(int)) != 0)
            return false;
    }
    return true;
}

static bool take_port(int fd, const endpoint *address) {
    for (int tries = 0; bind(fd, &address->any, endpoint_size(address)) != 0;) {
        if (errno != EADDRINUSE || !retry_in_use(&tries)) return false;
    }
    return listen(fd, BACKLOG) == 0;
}

tyd_status listener_open(endpoint *address, int *listener, tyd_error *error) {
    socklen_t size = endpoint_size(address);
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && address->any.sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (fd >= 0 && set_options(fd) && take_port(fd, address) &&
        getsockname(fd, &address->any, &size) == 0) {
        *listener = fd;
        return TYD_OK;
    }
    int failure = errno;
    if (fd >= 0) close(fd);
    char text[ENDPOINT_TEXT_SIZE];
    endpoint_format(address, text);
    return FAIL(error, TYD_FAILED, "can't listen on %s: %s%s", text, strerrordesc_np(failure),
                failure == EADDRINUSE ? "; stop what uses it, or choose another port" : "");
}

uint64_t listener_capacity(uint32_t cores) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return UINT64_MAX;
    uint64_t kept_back = FILES_KEPT_BACK + SPARE_SLOTS + (uint64_t)FILES_PER_CORE * cores;
    return files.rlim_cur - MIN(kept_back, files.rlim_cur / 2);
}
