/* One request to a console. */
#pragma once

#include <tickyard/status.h>

#include "base/endpoint.h"

typedef struct {
    int status;
    char *body; /* zero-terminated; the caller frees it */
} http_response;

/* `token` may be "", and the patience 0 for the usual. TYD_FAILED, with the cause, if no whole
 * response comes. */
tyd_status fetch(const endpoint *console, const char *method, const char *target, const char *token,
                 int patience_seconds, http_response *response, tyd_error *error);
