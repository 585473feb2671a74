/* The service "http". It owns both threads, and stands between them and the game's actors. */
#pragma once

#include <tickyard/actor.h>

#include "client/fetches.h"

enum { LASTING_SETTINGS = 4 };

/* This is the module's shared data, and not the actor's state, since that is freed even when no
 * stop hook has run. Only the service changes it. */
typedef struct {
    http_fetches fetches;
    struct http_listener *listener;        /* or NULL */
    const char *lasting[LASTING_SETTINGS]; /* as they were at the start */
} http_service;

/* For `free_shared`. It ends any thread that is left, before the runtime and this code go. */
void http_service_free(void *data);

extern const tyd_actor_def http_service_actor;
