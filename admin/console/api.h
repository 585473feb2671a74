/* The JSON routes under /api/v1/. Their field names are public, and never change. */
#pragma once

#include "http.h"

/* What the routes report on. It is constant while the console serves, so needs no lock. */
typedef struct {
    tyd_runtime *runtime;
    tyd_time started;
    uint64_t started_unix_ms;
} api_source;

/* The source for a console that starts now. */
api_source api_source_of(tyd_runtime *runtime);

void api_status(const http_request *request, const api_source *source);
void api_cores(const http_request *request, const api_source *source);
void api_timers(const http_request *request, const api_source *source);
