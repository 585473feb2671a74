/* Keeps the console to this machine, and away from other sites open in a browser on it. */
#pragma once

#include "http.h"

bool guard_is_loopback(struct in_addr address);

/* True if the request may go on. Otherwise it has been refused. */
bool guard_admit(const http_request *request);
