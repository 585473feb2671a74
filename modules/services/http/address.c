/* Reads and writes addresses. */
#include "address.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool http_address_read_host(const char *host, http_address *address) {
    char inner[INET6_ADDRSTRLEN];
    size_t size = strlen(host);
    bool is_v6 = size > 2 && size - 2 < sizeof inner && host[0] == '[' && host[size - 1] == ']';
    *address = (http_address){.v6 = {.sin6_family = is_v6 ? AF_INET6 : AF_INET}};
    if (strcasecmp(host, "localhost") == 0) host = "127.0.0.1";
    if (!is_v6) return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
    snprintf(inner, sizeof inner, "%.*s", (int)size - 2, host + 1);
    return inet_pton(AF_INET6, inner, &address->v6.sin6_addr) == 1;
}

bool http_address_read(const char *text, http_address *address) {
    const char *colon = strrchr(text, ':');
    char host[HTTP_ADDRESS_SIZE], *end;
    if (!colon || colon - text >= HTTP_ADDRESS_SIZE || colon[1] < '0' || colon[1] > '9')
        return false;
    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    unsigned long port = strtoul(colon + 1, &end, 10);
    if (*end || port > UINT16_MAX || !http_address_read_host(host, address)) return false;
    address->v4.sin_port = htons((uint16_t)port); /* both kinds have it there */
    return true;
}

bool http_address_is_loopback(const http_address *address) {
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

char *http_address_write(const http_address *address, char text[HTTP_ADDRESS_SIZE]) {
    char host[INET6_ADDRSTRLEN] = "";
    bool is_v6 = address->any.sa_family == AF_INET6;
    inet_ntop(address->any.sa_family,
              is_v6 ? (const void *)&address->v6.sin6_addr : &address->v4.sin_addr, host,
              sizeof host);
    snprintf(text, HTTP_ADDRESS_SIZE, is_v6 ? "[%s]:%u" : "%s:%u", host,
             ntohs(address->v4.sin_port));
    return text;
}
