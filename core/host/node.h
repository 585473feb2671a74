/* A runtime's life as a node. Each of these does nothing unless it is one. */
#pragma once

#include "runtime/runtime.h"

/* TYD_INVALID, TYD_NO_MEMORY. */
tyd_status node_create(tyd_runtime *runtime, const tyd_runtime_def *def, tyd_error *error);

/* Before any id is made. From now on it renews its lease. */
tyd_status node_join(tyd_runtime *runtime, tyd_error *error);

/* Once it listens. The others can reach it from now on. */
tyd_status node_connect(tyd_runtime *runtime, tyd_error *error);

/* Says why it is not active yet, and returns TYD_UNAVAILABLE. TYD_OK if it is. */
tyd_status node_check_active(tyd_runtime *runtime, tyd_error *error);

bool node_is_expelled(const tyd_runtime *runtime);

/* Once its cores have ended. It may be called twice. */
void node_leave(tyd_runtime *runtime);
void node_free(tyd_runtime *runtime);
