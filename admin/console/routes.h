/* Decides what answers each request. */
#pragma once

#include "base/owned_bytes.h"
#include "http.h"

/* `user` is the console. */
http_handler routes_dispatch;

/* For tyd_monitor_start_answering. */
owned_bytes routes_answer_node(void *console, tyd_bytes question);
