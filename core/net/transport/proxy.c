/* Reads both versions of the header. */
#include "net/transport/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <tickyard/body.h>

#include "common/check.h"

static const char text_mark[] = "PROXY ";
static const char binary_mark[] = "\r\n\r\n\0\r\nQUIT\n";

enum { TEXT_SIZE_MAX = 107, BINARY_FIXED_SIZE = 16 };
enum { VERSION_2_LOCAL = 0x20, VERSION_2_PROXY = 0x21, TCP_OVER_IPV4 = 0x11, TCP_OVER_IPV6 = 0x21 };

static bool may_start_with(tyd_bytes bytes, const char *mark, size_t mark_size) {
    return memcmp(bytes.data, mark, MIN(bytes.size, mark_size)) == 0;
}

static bool read_endpoint(int family, const char *host, const char *port, endpoint *read) {
    size_t digits = strspn(port, "0123456789");
    unsigned long number = strtoul(port, NULL, 10);
    *read = (endpoint){.v6 = {(sa_family_t)family, .sin6_port = htons((uint16_t)number)}};
    void *address = family == AF_INET ? (void *)&read->v4.sin_addr : &read->v6.sin6_addr;
    return digits > 0 && !port[digits] && number <= UINT16_MAX &&
           inet_pton(family, host, address) == 1;
}

/* "PROXY TCP4 SOURCE DESTINATION SOURCE_PORT DESTINATION_PORT". */
static bool read_text(tyd_bytes bytes, endpoint *peer, size_t *size) {
    enum { PROTOCOL = 1, SOURCE, DESTINATION, SOURCE_PORT, DESTINATION_PORT, WORDS };
    const char *end = memmem(bytes.data, MIN(bytes.size, TEXT_SIZE_MAX), "\r\n", 2);
    if (!end) return bytes.size < TEXT_SIZE_MAX;
    size_t length = (size_t)(end - (const char *)bytes.data);
    char line[TEXT_SIZE_MAX] = "", *rest = memcpy(line, bytes.data, length), *words[WORDS];
    if (strlen(line) != length) return false;
    for (size_t i = 0; i < WORDS; i++) words[i] = strsep(&rest, " ");
    *size = length + 2;
    if (!words[PROTOCOL] || strcmp(words[PROTOCOL], "UNKNOWN") == 0) return words[PROTOCOL] != NULL;

    int family = strcmp(words[PROTOCOL], "TCP4") == 0 ? AF_INET : AF_INET6;
    endpoint source, destination;
    bool is_valid =
        (family == AF_INET || strcmp(words[PROTOCOL], "TCP6") == 0) && words[DESTINATION_PORT] &&
        !rest && read_endpoint(family, words[SOURCE], words[SOURCE_PORT], &source) &&
        read_endpoint(family, words[DESTINATION], words[DESTINATION_PORT], &destination);
    if (is_valid) *peer = endpoint_unmapped(source);
    return is_valid;
}

static bool read_binary(tyd_bytes bytes, endpoint *peer, size_t *size) {
    if (bytes.size < BINARY_FIXED_SIZE) return true;
    tyd_reader reader = tyd_reader_of(bytes);
    tyd_read_bytes(&reader, sizeof binary_mark - 1);
    uint8_t command = tyd_read_u8(&reader), protocol = tyd_read_u8(&reader);
    size_t length = tyd_read_u16(&reader);
    if (command != VERSION_2_LOCAL && command != VERSION_2_PROXY) return false;
    if (length > reader.left || BINARY_FIXED_SIZE + length > PROXY_HEADER_MAX)
        return BINARY_FIXED_SIZE + length <= PROXY_HEADER_MAX;
    *size = BINARY_FIXED_SIZE + length;
    if (command == VERSION_2_LOCAL || (protocol != TCP_OVER_IPV4 && protocol != TCP_OVER_IPV6))
        return true;

    /* Both addresses come, and then both ports. */
    bool is_v4 = protocol == TCP_OVER_IPV4;
    size_t width = is_v4 ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    if (length < 2 * (width + sizeof(in_port_t))) return false;
    endpoint source = {.v6.sin6_family = is_v4 ? AF_INET : AF_INET6};
    memcpy(is_v4 ? (void *)&source.v4.sin_addr : &source.v6.sin6_addr, reader.at, width);
    memcpy(&source.v6.sin6_port, reader.at + 2 * width, sizeof(in_port_t));
    *peer = endpoint_unmapped(source);
    return true;
}

_Static_assert(offsetof(struct sockaddr_in, sin_port) == offsetof(struct sockaddr_in6, sin6_port),
               "one field serves for both ports");

bool proxy_may_begin(tyd_bytes start) {
    return may_start_with(start, text_mark, sizeof text_mark - 1) ||
           may_start_with(start, binary_mark, sizeof binary_mark - 1);
}

bool proxy_read(tyd_bytes bytes, endpoint *peer, size_t *size) {
    if (may_start_with(bytes, text_mark, sizeof text_mark - 1)) return read_text(bytes, peer, size);
    return may_start_with(bytes, binary_mark, sizeof binary_mark - 1) &&
           read_binary(bytes, peer, size);
}
