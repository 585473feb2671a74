/* The routes' port, and the thread that serves its connections. */
#pragma once

#include "text/content.h"

struct http_listener;

/* The body of OP_FIGURES, which it posts when they have changed. */
typedef struct {
    int64_t connections;
    int64_t dropped; /* since the last */
} http_figures;

/* From the settings. NULL after a line in the log. */
struct http_listener *http_listener_start(tyd_ctx *ctx);

/* Answers an OP_ARRIVED. */
void http_listener_answer(struct http_listener *self, uint64_t connection, uint32_t status,
                          const http_content *content);

/* It sends the answers that it has, as far as the sockets have room. NULL is allowed. */
void http_listener_stop(struct http_listener *self);
