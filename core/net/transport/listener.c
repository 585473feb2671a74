/* Sets up the listeners, and opens their sockets. */
#include "net/transport/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/retry_in_use.h"
#include "common/check.h"
#include "common/error.h"
#include "net/tls/certificate.h"

enum { BACKLOG = 65535, FILES_KEPT_BACK = 64, FILES_PER_CORE = 5 };
enum { FILES_RESERVED_MAX = 1 << 20 }; /* 8 MiB of the kernel's */

/* Errors name a path, which must then not be a key. */
static bool is_pem(const char *path) {
    return path && strstr(path, "-----BEGIN");
}

static tyd_status add(struct listeners *all, tyd_listener_def def, tyd_error *error) {
    if (all->count == TYD_LISTENERS_MAX)
        return FAIL(error, TYD_INVALID, "give at most %d listeners", TYD_LISTENERS_MAX);
    if (!def.listen) return FAIL(error, TYD_INVALID, "a listener has no address");
    struct listener *self = &all->items[all->count++];
    *self = (struct listener){.fd = -1, .expects_proxy = def.proxy_protocol};
    TYD_TRY(endpoint_parse(def.listen, &self->address, error));
    char url[2 * sizeof self->given];
    snprintf(url, sizeof url, "http://%s", def.listen);
    origin_parse(url, &self->given, NULL);

    if (is_pem(def.tls_cert) || is_pem(def.tls_key))
        return FAIL(error, TYD_INVALID, "tls_cert and tls_key are files' paths, not their content");
    if (def.tls_key && !def.tls_cert)
        return FAIL(error, TYD_INVALID,
                    "the TLS key %s has no certificate; give its file as tls_cert, or --tls-cert",
                    def.tls_key);
    if (!def.tls_cert) return TYD_OK;
    self->certificate = certificate_new(def.tls_cert, def.tls_key);
    return self->certificate ? certificate_load(self->certificate, NULL, error)
                             : FAIL_NO_MEMORY(error);
}

tyd_status listeners_configure(struct listeners *self, const tyd_runtime_def *def,
                               tyd_error *error) {
    tyd_listener_def first = {def->listen, def->tls_cert, def->tls_key, def->proxy_protocol};
    if (first.listen || first.tls_cert || first.tls_key) TYD_TRY(add(self, first, error));
    if (def->also_listen.count > 0 && !def->also_listen.items)
        return FAIL(error, TYD_INVALID, "give also_listen with TYD_LIST");
    for (size_t i = 0; i < def->also_listen.count; i++)
        TYD_TRY(add(self, def->also_listen.items[i], error));
    return TYD_OK;
}

void listeners_free(struct listeners *self) {
    for (struct listener *each = self->items; each < self->items + self->count; each++) {
        bool is_real = each->address_text[0]; /* a simulation's is no file */
        if (is_real && each->fd >= 0) close(each->fd);
        certificate_free(each->certificate);
    }
}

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

static tyd_status open_one(struct listener *self, tyd_error *error) {
    endpoint *address = &self->address;
    socklen_t size = endpoint_size(address);
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && address->any.sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (fd >= 0 && set_options(fd) && take_port(fd, address) &&
        getsockname(fd, &address->any, &size) == 0) {
        self->fd = fd;
        endpoint_format(address, self->address_text);
        return TYD_OK;
    }
    int failure = errno;
    if (fd >= 0) close(fd);
    char text[ENDPOINT_TEXT_SIZE];
    endpoint_format(address, text);
    return FAIL(error, TYD_FAILED, "can't listen on %s: %s%s", text, strerrordesc_np(failure),
                failure == EADDRINUSE ? "; stop what uses it, or choose another port" : "");
}

tyd_status listeners_open(struct listeners *self, tyd_error *error) {
    for (size_t i = 0; i < self->count; i++) TYD_TRY(open_one(&self->items[i], error));
    return TYD_OK;
}

uint64_t listeners_capacity(const struct listeners *self, uint32_t cores, uint32_t spare_slots) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return UINT64_MAX;
    uint64_t kept_back =
        FILES_KEPT_BACK + (self->count - 1) + spare_slots + (uint64_t)FILES_PER_CORE * cores;
    return files.rlim_cur - MIN(kept_back, files.rlim_cur / 2);
}

void listeners_reserve_files(const struct listeners *self, uint64_t clients) {
    struct rlimit files;
    if (self->count == 0 || getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    uint64_t count =
        MIN(MIN(clients + FILES_KEPT_BACK, (uint64_t)files.rlim_cur), (uint64_t)FILES_RESERVED_MAX);
    int last = fcntl(self->items[0].fd, F_DUPFD_CLOEXEC, (int)count - 1);
    if (last >= 0) close(last);
}
