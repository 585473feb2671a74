/* What load clients share: connections to the server, and its CPU time. */
#include "net/client.h"

#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/endpoint.h"
#include "common/bench.h"
#include "net/transport/frame.h"

enum { SETTLING_US = 2000, FILES_MAX = 1 << 16 };

static SSL_CTX *context;
static SSL *sessions[FILES_MAX];

void client_begin(int argc, char **argv) {
    bench_begin(argc, argv);
    if (strcmp(bench_text("transport"), "tls") != 0) return;
    REQUIRE((context = SSL_CTX_new(TLS_client_method())));
    REQUIRE(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
    REQUIRE(SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"));
    REQUIRE(SSL_CTX_set1_groups_list(context, "X25519"));
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
}

/* Hellos take long to make, so they are all made before the first is sent. */
void client_greet_all(const int *sockets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        REQUIRE(sockets[i] < FILES_MAX);
        SSL *ssl = sessions[sockets[i]] = SSL_new(context);
        REQUIRE(ssl);
        SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
        REQUIRE(SSL_connect(ssl) < 0 && SSL_want_read(ssl));
    }
    for (size_t i = 0; i < count; i++) {
        char *hello;
        long size = BIO_get_mem_data(SSL_get_wbio(sessions[sockets[i]]), &hello);
        REQUIRE(send(sockets[i], hello, (size_t)size, MSG_NOSIGNAL) == size);
    }
    for (size_t i = 0; i < count; i++) {
        SSL *ssl = sessions[sockets[i]];
        REQUIRE(SSL_set_fd(ssl, sockets[i]) && SSL_connect(ssl) == 1);
    }
}

void client_send(int socket, const void *bytes, size_t size) {
    ssize_t sent = context ? SSL_write(sessions[socket], bytes, (int)size)
                           : send(socket, bytes, size, MSG_NOSIGNAL);
    REQUIRE(sent == (ssize_t)size);
}

size_t client_receive(int socket, void *into, size_t room) {
    ssize_t size =
        context ? SSL_read(sessions[socket], into, (int)room) : recv(socket, into, room, 0);
    REQUIRE(size > 0);
    return (size_t)size;
}

int client_dial(const char *text) {
    endpoint address;
    tyd_error error;
    if (endpoint_parse_ipv4(text, &address, &error) != TYD_OK) {
        bench_fail("%s", error.message);
    }
    int file = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(file >= 0);
    REQUIRE(setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    REQUIRE(connect(file, &address.any, endpoint_size(&address)) == 0);
    return file;
}

/* Each in turn, if there are several with commas between. */
static int dial_next(void) {
    static const char *next = "";
    if (!*next) next = bench_text("address");
    char *address = strndup(next, strcspn(next, ","));
    REQUIRE(address);
    next += strlen(address);
    next += *next == ',';
    int file = client_dial(address);
    free(address);
    return file;
}

static int dial(void) {
    int file = dial_next();
    if (context) client_greet_all(&file, 1);
    return file;
}

void client_send_empty(int socket, uint16_t opcode, uint32_t request) {
    char frame[FRAME_HEADER_SIZE];
    frame_header_write(frame, (frame_header){.opcode = opcode, .request = request});
    client_send(socket, frame, sizeof frame);
}

void client_take_empty(int socket, uint16_t opcode) {
    char frame[FRAME_HEADER_SIZE];
    for (size_t size = 0; size < sizeof frame;)
        size += client_receive(socket, frame + size, sizeof frame - size);
    frame_header reply = frame_header_read(frame);
    REQUIRE(reply.opcode == opcode && reply.status == 0 && reply.request == 1);
}

void client_call_empty(int socket, uint16_t opcode) {
    client_send_empty(socket, opcode, 1);
    client_take_empty(socket, opcode);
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
