/* One request to a JSON route, and its response. Field names are public, and never change. */
#pragma once

#include "common/json_output.h"
#include "state.h"

typedef struct {
    const http_request *request;
    tyd_console *console;
    tyd_runtime *runtime;
    uint64_t id; /* in its path */
    json body;
    bool lacks_memory;
    bool is_refused;
} exchange;

/* Fills in the body, or refuses. */
typedef void route_fn(exchange *self);

/* Runs a route, and responds. */
void exchange_run(const http_request *request, tyd_console *console, uint64_t id, route_fn *route);

/* For a route that recurses: civetweb's threads have only 100 KiB of stack. */
void run_with_deep_stack(exchange *self, route_fn *route);

/* Only the first refusal counts. */
void refuse(exchange *self, http_status status, const char *code, const char *message);

/* "The parameter NAME must be RULE." */
void refuse_parameter(exchange *self, const char *name, const char *rule);

/* Each reads a parameter, and refuses one that is not valid. */
uint64_t ask_number(exchange *self, const char *name, uint64_t fallback);
size_t ask_limit(exchange *self, size_t fallback, size_t most);
uint32_t ask_core(exchange *self);
void ask_text(exchange *self, const char *name, char text[SEARCH_SIZE]);

/* Its place among `choices`, which end with NULL. If it is absent: 0, unless it is required. */
size_t ask_choice(exchange *self, const char *name, const char *const *choices, bool is_required);

/* Which run the figures are from, and when. */
void put_run(exchange *self);

void put_metric(json object, const tyd_runtime *runtime, uint32_t core, const char *name);
