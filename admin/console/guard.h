/* Decides who may use the console. Each check that returns false has refused the request. */
#pragma once

#include "http.h"
#include "token.h"

typedef struct {
    console_token secret;
    bool is_exposed; /* beyond loopback, so reading needs the token too */
} guard;

/* For every request: its Host and its Origin. */
bool guard_admit(const guard *self, const http_request *request);

bool guard_check_token(const guard *self, const http_request *request);
