/* A socket's address, written as "HOST:PORT". */
#pragma once

#include <netinet/in.h>
#include <tickyard/status.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

enum { ENDPOINT_TEXT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535" };

/* HOST is a dotted address or a name, which may block while it is looked up. The second takes
 * "[IPV6]:PORT" too. TYD_INVALID, or TYD_NOT_FOUND for a name that does not resolve, which it may
 * later. */
tyd_status endpoint_parse_ipv4(const char *text, endpoint *address, tyd_error *error);
tyd_status endpoint_parse(const char *text, endpoint *address, tyd_error *error);
void endpoint_format(const endpoint *address, char text[ENDPOINT_TEXT_SIZE]);

/* Turns an IPv4 address that is dressed as IPv6 back into what it is. */
endpoint endpoint_unmapped(endpoint address);

static inline socklen_t endpoint_size(const endpoint *address) {
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

static inline uint16_t endpoint_port(const endpoint *address) {
    return ntohs(address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port);
}

bool endpoint_is_loopback(const endpoint *address);

/* An IPv4 address, or the /64 of an IPv6 one, which is as easy to come by. */
uint64_t endpoint_network(const endpoint *address);

/* Whether it is a dotted address of loopback. */
bool host_is_loopback(const char *host);

/* In the network's byte order. */
bool port_parse(const char *text, in_port_t *port);
