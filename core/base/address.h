/* IPv4 addresses written as "HOST:PORT". */
#pragma once

#include <netinet/in.h>
#include <tickyard/status.h>

enum { ADDRESS_TEXT_SIZE = sizeof "255.255.255.255:65535" };

/* HOST is a dotted address or a name, which may block while it is looked up. TYD_INVALID. */
tyd_status address_parse(const char *text, struct sockaddr_in *address, tyd_error *error);

void address_format(const struct sockaddr_in *address, char text[ADDRESS_TEXT_SIZE]);

static inline bool address_is_loopback(struct in_addr address) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}
