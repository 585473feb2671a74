/* One request to a console. */
#pragma once

#include <tickyard/status.h>

#include "base/endpoint.h"

enum { HTTP_OK = 200, HTTP_BAD_REQUEST = 400, HTTP_UNAUTHORIZED = 401, HTTP_CONFLICT = 409 };

/* The patience for a change of code or tables, which a cluster tries and then makes. */
enum { CHANGE_SECONDS = 120 };

typedef struct {
    int status;
    char *body; /* zero-terminated; the caller frees it */
} http_response;

typedef struct {
    const char *method;
    const char *target;
    const char *token;    /* or "" */
    const char *body;     /* or NULL */
    int patience_seconds; /* default: the usual */
} http_question;

/* TYD_FAILED, with the cause, if no whole response comes. */
tyd_status fetch(const endpoint *console, http_question asked, http_response *response,
                 tyd_error *error);
