/* Reads parameters, and makes responses. */
#include "exchange.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/thread.h"

enum { MESSAGE_SIZE = 160 };

outcome exchange_run(tyd_console *console, const route_call *call, route_fn *route) {
    exchange self = {call->request,          console,          console->runtime, call->subject,
                     .upload = call->upload, .status = HTTP_OK};
    self.body = json_begin(&self.lacks_memory);
    if (!call->request->connection || is_this_run(&self, "run")) route(&self);
    char *text = json_finish(self.body);
    if (!self.is_refused && !self.referred_to) return (outcome){self.status, .text = text};
    free(text);
    return self.is_refused ? self.refusal
                           : (outcome){.referred_to = self.referred_to, .subject = self.subject};
}

outcome outcome_of_refusal(http_status status, const char *code, const char *message) {
    return (outcome){status, .text = http_error_text(code, message)};
}

typedef struct {
    exchange *exchange;
    route_fn *route;
} errand;

static void *run_errand(void *given) {
    const errand *self = given;
    self->route(self->exchange);
    return NULL;
}

void run_with_deep_stack(exchange *self, route_fn *route) {
    pthread_t thread;
    errand given = {self, route};
    if (thread_start(&thread, "tyd-console-job", run_errand, &given) == 0) {
        pthread_join(thread, NULL);
    } else {
        self->lacks_memory = true;
    }
}

void refuse(exchange *self, http_status status, const char *code, const char *message) {
    if (!self->is_refused) self->refusal = outcome_of_refusal(status, code, message);
    self->is_refused = true;
}

void refuse_parameter(exchange *self, const char *name, const char *rule) {
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "The parameter %s must be %.100s.", name, rule);
    refuse(self, HTTP_BAD_REQUEST, "bad_parameter", message);
}

uint64_t ask_number(exchange *self, const char *name, uint64_t fallback) {
    if (!http_query_number(self->request, name, &fallback))
        refuse_parameter(self, name, "a whole number");
    return fallback;
}

size_t ask_limit(exchange *self, size_t fallback, size_t most) {
    uint64_t limit = ask_number(self, "limit", fallback);
    return MIN(limit, most);
}

uint32_t ask_core(exchange *self) {
    uint64_t core = ask_number(self, "core", TYD_ALL_CORES);
    if (core == TYD_ALL_CORES || core < tyd_runtime_core_count(self->runtime))
        return (uint32_t)core;
    refuse_parameter(self, "core", "below the number of cores");
    return 0;
}

void ask_text(exchange *self, const char *name, char text[SEARCH_SIZE]) {
    if (http_query_text(self->request, name, text, SEARCH_SIZE)) return;
    text[0] = '\0';
    refuse_parameter(self, name, "under 100 bytes long");
}

size_t ask_choice(exchange *self, const char *name, const char *const *choices, bool is_required) {
    char text[SEARCH_SIZE], rule[MESSAGE_SIZE] = "one of";
    ask_text(self, name, text);
    for (size_t i = 0; choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0) return i;
        snprintf(rule + strlen(rule), sizeof rule - strlen(rule), "%s %s", i ? "," : "",
                 choices[i]);
    }
    if (text[0] || is_required) refuse_parameter(self, name, rule);
    return 0;
}

bool is_this_run(exchange *self, const char *name) {
    uint64_t own = self->console->started_unix_ms;
    if (ask_number(self, name, own) != own)
        refuse(self, HTTP_CONFLICT, "other_run",
               "That was meant for another run of the server, whose ids meant other things. "
               "Nothing has been done.");
    return !self->is_refused;
}

void put_run(exchange *self) {
    json_integer(self->body, "started_unix_ms", self->console->started_unix_ms);
    json_signed(self->body, "uptime_ms", (clock_monotonic() - self->console->started) / TYD_MS(1));
}

void put_node(exchange *self, json object, uint32_t node) {
    if (!node) return;
    json_integer(object, "node", node);
    json_optional(object, "node_name", tyd_monitor_node_name(self->runtime, node).text);
}

node_text node_title(tyd_runtime *runtime, uint32_t node) {
    node_name name = tyd_monitor_node_name(runtime, node);
    node_text title;
    snprintf(title.text, sizeof title.text, name.text[0] ? "node %u (%s)" : "node %u%s", node,
             name.text);
    return title;
}

void put_metric(json object, const tyd_runtime *runtime, uint32_t core, const char *name) {
    int64_t value;
    tyd_metric_read(runtime, core, name, &value);
    json_signed(object, name, value);
}
