/* Decides what answers each request. */
#pragma once

#include "http.h"

/* An http_handler, whose `user` is an api_source. */
void routes_dispatch(const http_request *request, const void *user);
