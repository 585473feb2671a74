/* Parses and formats endpoints. */
#include "base/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

bool port_parse(const char *text, in_port_t *port) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 5 || text[digits] != '\0') return false;
    unsigned long number = strtoul(text, NULL, 10);
    *port = htons((uint16_t)number);
    return number <= UINT16_MAX;
}

static tyd_status resolve(const char *host, struct in_addr *address, tyd_error *error) {
    if (inet_pton(AF_INET, host, address) == 1) return TYD_OK;
    /* The resolver would read "127.1" or "010.0.0.1" as some other address. */
    if (host[strspn(host, "0123456789.")] == '\0')
        return FAIL(error, TYD_INVALID, "\"%s\" is not an IPv4 address, such as 127.0.0.1", host);

    struct addrinfo *found;
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host, NULL, &hints, &found);
    if (failure)
        return FAIL(error, TYD_NOT_FOUND, "can't find the host \"%s\": %s", host,
                    gai_strerror(failure));
    *address = ((const struct sockaddr_in *)(const void *)found->ai_addr)->sin_addr;
    freeaddrinfo(found);
    return TYD_OK;
}

tyd_status endpoint_parse_ipv4(const char *text, endpoint *address, tyd_error *error) {
    const char *colon = strchr(text, ':');
    if (strstr(text, "://") || !colon || colon == text || colon - text >= NI_MAXHOST)
        return FAIL(error, TYD_INVALID, "\"%s\" is not HOST:PORT, such as 127.0.0.1:7100", text);
    if (strchr(colon + 1, ':')) {
        return FAIL(error, TYD_INVALID, "\"%s\" looks like IPv6; give an IPv4 address", text);
    }

    *address = (endpoint){.v6.sin6_family = AF_INET};
    if (!port_parse(colon + 1, &address->v4.sin_port))
        return FAIL(error, TYD_INVALID, "the port in \"%s\" must be from 0 to 65535", text);
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    return resolve(host, &address->v4.sin_addr, error);
}

tyd_status endpoint_parse(const char *text, endpoint *address, tyd_error *error) {
    *address = (endpoint){.v6 = {0}};
    bool has_one_colon = strchr(text, ':') == strrchr(text, ':');
    if (text[0] != '[' && (has_one_colon || strstr(text, "://")))
        return endpoint_parse_ipv4(text, address, error);

    const char *end = text[0] == '[' ? strstr(text, "]:") : NULL;
    char host[INET6_ADDRSTRLEN + 1] = "";
    if (end) snprintf(host, sizeof host, "%.*s", (int)(end - text - 1), text + 1);
    if (!end || inet_pton(AF_INET6, host, &address->v6.sin6_addr) != 1)
        return FAIL(error, TYD_INVALID, "\"%s\" is not [IPV6]:PORT, such as [::1]:7100", text);
    address->v6.sin6_family = AF_INET6;
    if (port_parse(end + strlen("]:"), &address->v6.sin6_port)) return TYD_OK;
    return FAIL(error, TYD_INVALID, "the port in \"%s\" must be from 0 to 65535", text);
}

void endpoint_format(const endpoint *address, char text[ENDPOINT_TEXT_SIZE]) {
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host);
        snprintf(text, ENDPOINT_TEXT_SIZE, "[%s]:%u", host, endpoint_port(address));
    } else {
        inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host);
        snprintf(text, ENDPOINT_TEXT_SIZE, "%s:%u", host, endpoint_port(address));
    }
}

endpoint endpoint_unmapped(endpoint address) {
    if (address.any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr))
        return address;
    return (endpoint){
        .v4 = {AF_INET, address.v6.sin6_port, .sin_addr = {address.v6.sin6_addr.s6_addr32[3]}}};
}

bool endpoint_is_loopback(const endpoint *address) {
    endpoint plain = endpoint_unmapped(*address);
    return plain.any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr)
               : ntohl(plain.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

uint64_t endpoint_network(const endpoint *address) {
    uint64_t network = address->v4.sin_addr.s_addr;
    if (address->any.sa_family == AF_INET6)
        memcpy(&network, &address->v6.sin6_addr, sizeof network);
    return network;
}

bool host_is_loopback(const char *host) {
    endpoint address = {.v6.sin6_family = AF_INET};
    return inet_pton(AF_INET, host, &address.v4.sin_addr) == 1 && endpoint_is_loopback(&address);
}
