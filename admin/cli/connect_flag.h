/* The flags --connect and --tls-ca, of the commands that are clients. */
#pragma once

#include "bots/tls_client.h"
#include "config.h"

#define CONNECT_FLAG                                                                   \
    {"--connect", "HOST:PORT",                                                         \
     "The server's game address, or tls://HOST:PORT (" DEFAULT_LISTEN ")"},            \
    {                                                                                  \
        "--tls-ca", "FILE", "Whose certificates to trust (those that the system does)" \
    }

endpoint connect_flag_read(const arguments *given, problems *faults);

/* Zero unless the address begins with tls://. */
tls_client_def connect_flag_tls(const arguments *given);
