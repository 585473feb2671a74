/* Addresses written as "HOST:PORT". The console's is IPv4, and an endpoint may be IPv6 too. */
#pragma once

#include <netinet/in.h>
#include <tickyard/status.h>

enum { ADDRESS_TEXT_SIZE = sizeof "255.255.255.255:65535" };

/* In the network's byte order. */
bool port_parse(const char *text, in_port_t *port);

/* HOST is a dotted address or a name, which may block while it is looked up. TYD_INVALID, or
 * TYD_NOT_FOUND for a name that does not resolve, which it may later. */
tyd_status address_parse(const char *text, struct sockaddr_in *address, tyd_error *error);

void address_format(const struct sockaddr_in *address, char text[ADDRESS_TEXT_SIZE]);

static inline bool address_is_loopback(struct in_addr address) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

enum { ENDPOINT_TEXT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535" };

/* As address_parse, or "[IPV6]:PORT". */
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
