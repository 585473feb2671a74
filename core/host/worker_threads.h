/* The threads of the worker pool, and the store's. */
#pragma once

#include "runtime/runtime.h"

/* Starts no worker unless a module exports work. Join them whether or not this fails. */
tyd_status worker_threads_start(tyd_runtime *runtime, tyd_error *error);

/* For the first work that a reload brings. It does nothing if they are running. */
tyd_status workers_start(tyd_runtime *runtime, tyd_error *error);

/* A worker ends once no job is queued. False if one has not by the deadline. */
bool worker_threads_join(tyd_runtime *runtime, tyd_time deadline);
