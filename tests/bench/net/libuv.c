/* A libuv server that writes back the bytes that it reads, without looking at frames. */
#include <stdlib.h>
#include <uv.h>

#include "common/bench.h"
#include "net/server.h"

static void lend_buffer(uv_handle_t *client, size_t suggested, uv_buf_t *buffer) {
    static char bytes[1 << 16];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void free_client(uv_handle_t *client) {
    free(client);
}

/* uv_try_write needs no request and no copy. The client has too little in flight to make it short.
 */
static void echo(uv_stream_t *client, ssize_t size, const uv_buf_t *buffer) {
    if (size > 0) {
        uv_buf_t bytes = uv_buf_init(buffer->base, (unsigned)size);
        REQUIRE(uv_try_write(client, &bytes, 1) == size);
    } else if (size < 0) {
        uv_close((uv_handle_t *)client, free_client);
    }
}

static void accept_client(uv_stream_t *listener, int status) {
    uv_tcp_t *client = bench_allocate(1, sizeof *client);
    REQUIRE(status == 0 && uv_tcp_init(listener->loop, client) == 0);
    REQUIRE(uv_accept(listener, (uv_stream_t *)client) == 0);
    REQUIRE(uv_read_start((uv_stream_t *)client, lend_buffer, echo) == 0);
}

int main(int argc, char **argv) {
    bench_begin(argc, argv);
    uv_tcp_t listener;
    REQUIRE(uv_tcp_init(uv_default_loop(), &listener) == 0);
    REQUIRE(uv_tcp_open(&listener, server_listen()) == 0);
    REQUIRE(uv_listen((uv_stream_t *)&listener, SOMAXCONN, accept_client) == 0);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
