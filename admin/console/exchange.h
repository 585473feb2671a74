/* One request to a JSON route, and its response. Field names are public, and never change. */
#pragma once

#include "common/json_output.h"
#include "state.h"

typedef struct {
    const http_request *request; /* it has no connection if another node has relayed it */
    actor_place subject;         /* the id in its path, or what a referral has made of that */
    tyd_bytes upload;
} route_call;

/* A response, or a referral to another node. With neither, memory has run out. */
typedef struct {
    http_status status;
    char *text; /* for the caller to free */
    uint32_t referred_to;
    actor_place subject;
} outcome;

typedef struct {
    const http_request *request;
    tyd_console *console;
    tyd_runtime *runtime;
    actor_place subject;
    tyd_bytes upload;
    json body;
    http_status status; /* that goes with the body */
    bool lacks_memory;
    bool is_refused;
    outcome refusal;
    uint32_t referred_to; /* see api/referrals.h */
} exchange;

/* Fills in the body, refuses, or refers. */
typedef void route_fn(exchange *self);

/* The parameter `run` is for the console that the request has first come to. */
outcome exchange_run(tyd_console *console, const route_call *call, route_fn *route);
outcome outcome_of_refusal(http_status status, const char *code, const char *message);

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

/* It refuses a parameter that names another run, by its `started_unix_ms`. */
bool is_this_run(exchange *self, const char *name);

/* Which run the figures are from, and when. */
void put_run(exchange *self);

/* `node` and `node_name`, unless the number is 0. */
void put_node(exchange *self, json object, uint32_t node);

/* Such as: node 2 (game-b). */
typedef struct {
    char text[sizeof "node 4294967295 ()" + sizeof(node_name)];
} node_text;

node_text node_title(tyd_runtime *runtime, uint32_t node);

void put_metric(json object, const tyd_runtime *runtime, uint32_t core, const char *name);
