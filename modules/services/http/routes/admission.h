/* Authorises a request, and only then reads its query and body. That is work, as it opens files,
 * and takes time with the body's size. */
#pragma once

#include <tickyard/http.h>
#include <tickyard/work.h>

#include "tickyard/http.pb-c.h"

#define ADMISSION_WORK "http_admission"

typedef enum { ADMITTED, ROUTE_IS_CLOSED, NOT_AUTHORISED, BAD_QUERY } http_verdict;

typedef struct {
    http_verdict verdict;
    char cause[200];
    const Http__Request *request; /* whole, if it is admitted */
} http_admission;

tyd_status http_admission_work(tyd_job *job, tyd_bytes input);

/* Awaits it for the running handler's Request. */
tyd_status http_admission_call(tyd_ctx *ctx, const tyd_http_route_def *route,
                               http_admission *admission);
