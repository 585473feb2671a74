/* One request to a console. */
#pragma once

#include <netinet/in.h>
#include <tickyard/status.h>

typedef struct {
    int status;
    const char *body; /* within `text`, and zero-terminated */
    char *text;       /* the caller frees this */
} http_response;

/* `token` may be "", and the patience 0 for the usual. TYD_FAILED, with the cause, if no whole
 * response comes. */
tyd_status fetch(const struct sockaddr_in *console, const char *method, const char *target,
                 const char *token, int patience_seconds, http_response *response,
                 tyd_error *error);
