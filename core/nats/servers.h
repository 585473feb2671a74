/* Reads a list of NATS URLs, and keeps their credentials apart from what may be shown. */
#pragma once

#include <tickyard/status.h>

enum { NATS_SERVERS_MAX = 16, NATS_HOST_MAX = 253, NATS_SECRET_MAX = 1024 };

typedef struct {
    char host[NATS_HOST_MAX + 1]; /* with no brackets */
    char url[NATS_HOST_MAX + 16]; /* with no credentials */
    bool is_tls;
    char user[NATS_SECRET_MAX + 1];   /* or "" */
    char secret[NATS_SECRET_MAX + 1]; /* the user's password, or else a token, or "" */
} nats_server;

typedef struct {
    nats_server items[NATS_SERVERS_MAX];
    size_t count;
} nats_servers;

/* TYD_INVALID. The error quotes nothing, since any part of a wrong URL may be a password. */
tyd_status servers_parse(const char *urls, nats_servers *servers, tyd_error *error);
