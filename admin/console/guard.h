/* Decides who may use the console. Each check that returns false has refused the request. */
#pragma once

#include "http.h"
#include "token.h"

typedef struct {
    console_token secret;
    bool is_exposed; /* beyond loopback, so figures need the token too */
} guard;

/* For every request: its Host and its Origin. */
bool guard_admit(const guard *self, const http_request *request);

/* The page asks for this, to learn that it is locked before it shows anything. */
bool guard_covers_figures(const guard *self, const http_request *request);

bool guard_check_token(const guard *self, const http_request *request);
