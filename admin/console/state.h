/* A console. Apart from its history and its drain, it is constant while it serves. */
#pragma once

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tickyard/console.h>

#include "base/endpoint.h"
#include "guard.h"
#include "history.h"
#include "monitor/monitor.h"

struct tyd_console {
    tyd_runtime *runtime;
    tyd_time started;
    uint64_t started_unix_ms;
    guard guard;
    history history;
    _Atomic bool is_draining;
    http_server server;
    char url[sizeof "http://" + ENDPOINT_TEXT_SIZE];
    char link[sizeof "http:///#token=" + ENDPOINT_TEXT_SIZE + sizeof "%FF" * TOKEN_SIZE_MAX];
};
