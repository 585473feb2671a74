/* Reads the address of the server to connect to. */
#include "connect_flag.h"

#include <stdio.h>

#define TLS_SCHEME "tls://"

/* What follows the scheme, or NULL if there is none. */
static const char *tls_address(const arguments *given) {
    const char *text = arguments_text(given, "--connect", "");
    return strncmp(text, TLS_SCHEME, strlen(TLS_SCHEME)) == 0 ? text + strlen(TLS_SCHEME) : NULL;
}

tls_client_def connect_flag_tls(const arguments *given) {
    tls_client_def def = {.ca_path = arguments_text(given, "--tls-ca", NULL)};
    const char *host = tls_address(given);
    if (!host) return def;
    const char *end = *host == '[' ? "]" : ":";
    host += *host == '[';
    snprintf(def.host, sizeof def.host, "%.*s", (int)strcspn(host, end), host);
    return def;
}

endpoint connect_flag_read(const arguments *given, problems *faults) {
    endpoint server = {0};
    tyd_error error;
    const char *address = tls_address(given);
    if (!address && arguments_count(given, "--tls-ca") > 0)
        problems_add(faults, COMMAND_LINE, "--tls-ca needs --connect " TLS_SCHEME "HOST:PORT");
    if (!address) address = arguments_text(given, "--connect", DEFAULT_LISTEN);
    if (endpoint_parse(address, &server, &error) != TYD_OK) {
        problems_add(faults, COMMAND_LINE, "--connect: %s", error.message);
    } else if (endpoint_port(&server) == 0) {
        problems_add(faults, COMMAND_LINE,
                     "--connect: give the port in the server's ready line, not 0");
    }
    return server;
}
