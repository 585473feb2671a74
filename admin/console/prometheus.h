/* /metrics, in Prometheus's text format. Its names are public, and never change. */
#pragma once

#include "http.h"

void prometheus_respond(const http_request *request, tyd_runtime *runtime);
