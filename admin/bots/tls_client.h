/* The client's side of TLS, which always checks the server's certificate. */
#pragma once

#include <netdb.h>
#include <tickyard/status.h>

#include "net/tls/stream.h"

/* Zero is no TLS. */
typedef struct {
    char host[NI_MAXHOST]; /* the name or address that the certificate must be for */
    const char *ca_path;   /* whom to trust, or NULL for those whom the system does */
} tls_client_def;

/* For SSL_CTX_free. TYD_FAILED. */
tyd_status tls_client_open(const tls_client_def *def, SSL_CTX **made, tyd_error *error);

void tls_client_start(struct tls_stream *stream, SSL_CTX *context, const tls_client_def *def);

/* For a stream with a fault. */
void tls_client_explain(const struct tls_stream *stream, tyd_error *error);
