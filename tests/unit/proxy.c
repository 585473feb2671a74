/* PROXY headers, and IPv6 addresses. */
#include "net/transport/proxy.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(text) \
    { text, sizeof(text) - 1 }
#define BINARY "\r\n\r\n\0\r\nQUIT\n"
#define LOOPBACK_6 "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"

Test(proxy, a_header_names_its_client_and_each_part_of_it_asks_for_more) {
    static const struct {
        tyd_bytes header;
        const char *peer;
    } cases[] = {
        {BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 50112 7100\r\n"), "203.0.113.9:50112"},
        {BYTES("PROXY TCP6 2001:db8::9 ::1 1 2\r\n"), "[2001:db8::9]:1"},
        {BYTES("PROXY TCP6 ::ffff:203.0.113.9 ::1 1 2\r\n"), "203.0.113.9:1"},
        {BYTES("PROXY UNKNOWN anything at all\r\n"), "127.0.0.1:5"},
        {BYTES(BINARY "\x21\x11\0\x0f\xcb\0\x71\x09\x0a\0\0\1\1\2\3\4\x04\0\0"), "203.0.113.9:258"},
        {BYTES(BINARY "\x21\x21\0\x24" LOOPBACK_6 LOOPBACK_6 "\0\7\0\1"), "[::1]:7"},
        {BYTES(BINARY "\x20\0\0\0"), "127.0.0.1:5"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        endpoint peer;
        cr_assert_eq(endpoint_parse("127.0.0.1:5", &peer, NULL), TYD_OK);
        char bytes[200] = "", text[ENDPOINT_TEXT_SIZE];
        memcpy(bytes, cases[i].header.data, cases[i].header.size);
        size_t size = 0;
        for (size_t part = 1; part < cases[i].header.size; part++)
            cr_assert(proxy_read(tyd_bytes_of(bytes, part), &peer, &size) && size == 0, "case %zu",
                      i);
        cr_assert(proxy_read(TYD_BODY(bytes), &peer, &size), "case %zu", i);
        cr_assert_eq(size, cases[i].header.size);
        endpoint_format(&peer, text);
        cr_assert_str_eq(text, cases[i].peer);
    }
}

Test(proxy, anything_else_is_refused) {
    static const tyd_bytes cases[] = {
        BYTES("G"),
        BYTES("\0"),
        BYTES("PROXY \r\n"),
        BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 50112\r\n"),
        BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 1 2 3\r\n"),
        BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 65536 2\r\n"),
        BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 -1 2\r\n"),
        BYTES("PROXY TCP4 203.0.113.9 10.0.0.1 1 2\0x\r\n"),
        BYTES("PROXY TCP4 ::1 ::1 1 2\r\n"),
        BYTES("PROXY UDP6 ::1 ::1 1 2\r\n"),
        BYTES("PROXY UNKNOWN " LOOPBACK_6 LOOPBACK_6 LOOPBACK_6 LOOPBACK_6 LOOPBACK_6 LOOPBACK_6),
        BYTES(BINARY "\x31\x11\0\0"),
        BYTES(BINARY "\x21\x11\0\4\1\2\3\4"),
        BYTES(BINARY "\x21\x11\xff\xff"),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert(!proxy_read(cases[i], &(endpoint){0}, &(size_t){0}), "case %zu", i);
}

Test(proxy, an_ipv6_address_needs_its_brackets_and_its_port) {
    static const char *const bad[] = {"::1:7100", "[::1]",       "[::1]:", "[::1]:70000",
                                      "[]:1",     "[1.2.3.4]:1", "[::1:1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert_eq(endpoint_parse(bad[i], &(endpoint){0}, NULL), TYD_INVALID, "%s", bad[i]);
}
