/* Numeric addresses. None of these looks a name up. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

enum { HTTP_ADDRESS_SIZE = 56 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} http_address;

/* From "127.0.0.1", "[::1]" or "localhost"; and the same with ":PORT". */
bool http_address_read_host(const char *host, http_address *address);
bool http_address_read(const char *text, http_address *address);

bool http_address_is_loopback(const http_address *address);

/* Returns `text`. */
char *http_address_write(const http_address *address, char text[HTTP_ADDRESS_SIZE]);
