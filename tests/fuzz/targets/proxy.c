/* The PROXY header. The input is the start of a connection. */
#include "net/transport/proxy.h"

#include "fuzz.h"

#define BINARY_MARK "\r\n\r\n\0\r\nQUIT\n"

typedef struct {
    bool is_valid;
    size_t size;
    char peer[ENDPOINT_TEXT_SIZE]; /* "" if it names nobody */
} verdict;

/* From a copy, so that a read past the part is seen. */
static verdict read_part(tyd_bytes input, size_t size) {
    void *part = malloc(size);
    CHECK(part);
    endpoint peer = {.v6 = {0}};
    verdict made = {0};
    made.is_valid =
        proxy_read(tyd_bytes_of(memcpy(part, input.data, size), size), &peer, &made.size);
    if (peer.any.sa_family != AF_UNSPEC) endpoint_format(&peer, made.peer);
    free(part);
    return made;
}

/* However it is cut, the verdict is the same once there is one. */
static void check_part(tyd_bytes input, size_t size, const verdict *whole) {
    if (size == 0 || size > input.size) return;
    verdict part = read_part(input, size);
    if (!whole->is_valid) {
        CHECK(!part.is_valid || part.size == 0);
    } else if (size < whole->size || whole->size == 0) {
        CHECK(part.is_valid && part.size == 0 && !part.peer[0]);
    } else {
        CHECK(part.is_valid && part.size == whole->size && strcmp(part.peer, whole->peer) == 0);
    }
}

static void run(tyd_bytes input) {
    if (input.size == 0) return;
    verdict whole = read_part(input, input.size);
    CHECK(whole.size <= MIN(input.size, PROXY_HEADER_MAX));
    CHECK(!whole.is_valid || whole.size > 0 || input.size < PROXY_HEADER_MAX);
    CHECK(!whole.peer[0] ||
          (whole.is_valid && endpoint_parse(whole.peer, &(endpoint){0}, NULL) == TYD_OK));
    check_part(input, whole.size - 1, &whole);
    check_part(input, whole.size, &whole);
    check_part(input, seed_of(input) % input.size, &whole);
}

static void sow(void) {
    add_seed(LITERAL("PROXY TCP4 192.0.2.1 192.0.2.2 5000 7100\r\nrest"));
    add_seed(LITERAL("PROXY TCP6 ::ffff:192.0.2.1 2001:db8::2 65535 0\r\n"));
    add_seed(LITERAL("PROXY UNKNOWN\r\n"));
    add_seed(LITERAL(BINARY_MARK "\x20\0\0\0"));
    add_seed(LITERAL(BINARY_MARK "\x21\x11\0\x0f\xc0\0\2\1\xc0\0\2\2ppqq\4\0\0"));
    add_seed(LITERAL(BINARY_MARK "\x21\x21\0\x24sixteen bytes...sixteen bytes...ppqq"));
}

const fuzz_target proxy_target = {"proxy", PROXY_HEADER_MAX + 100, .sow = sow, .run = run};
