/* The floor of the TLS workloads: the echo floor, with OpenSSL straight on its sockets. */
#include <openssl/ssl.h>
#include <signal.h>
#include <string.h>

#include "common/bench.h"
#include "net/server.h"

enum { FILES_MAX = 1 << 16, RECORD_MAX = 1 << 14 };

static SSL_CTX *context;

/* The client has too little in flight to fill a socket, so a write is never short. */
static bool echo(int client) {
    static SSL *sessions[FILES_MAX];
    static char bytes[RECORD_MAX];
    REQUIRE(client < FILES_MAX);
    if (!sessions[client]) {
        REQUIRE((sessions[client] = SSL_new(context)) && SSL_set_fd(sessions[client], client));
        SSL_set_accept_state(sessions[client]);
    }
    SSL *ssl = sessions[client];
    int size;
    do {
        size = SSL_read(ssl, bytes, sizeof bytes);
        if (size > 0) REQUIRE(SSL_write(ssl, bytes, size) == size);
    } while (size > 0 && SSL_has_pending(ssl));
    if (size > 0 || SSL_want_read(ssl)) return true;
    SSL_free(ssl);
    sessions[client] = NULL;
    return false;
}

int main(int argc, char **argv) {
    bool is_for_memory = strcmp(bench_begin(argc, argv), "idle") == 0;
    REQUIRE((context = SSL_CTX_new(TLS_server_method())));
    REQUIRE(SSL_CTX_use_certificate_chain_file(context, bench_text("pair")) == 1);
    REQUIRE(SSL_CTX_use_PrivateKey_file(context, bench_text("pair"), SSL_FILETYPE_PEM) == 1);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_read_ahead(context, true); /* one system call for a record, and not two */
    if (is_for_memory) SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    signal(SIGPIPE, SIG_IGN);
    server_poll(echo);
}
