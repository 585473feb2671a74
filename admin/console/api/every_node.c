/* Puts a request to all the nodes at once, and makes one response of theirs. */
#include "api/every_node.h"

#include <stdio.h>

#include "api/referrals.h"
#include "base/thread.h"
#include "relay.h"

enum { ASKERS_MAX = 64 };

typedef struct {
    uint32_t node;
    http_status status;
    cJSON *body; /* NULL if memory has run out */
} answer;

typedef struct {
    exchange *exchange;
    route_fn *route;
    bool is_dry_run;
    const char *refusal; /* to pass on, once the check has ended in that */
    _Atomic size_t next; /* to be asked */
    size_t count;
    answer answers[TYD_NODES_MAX];
} survey;

/* Of two parameters with one name, the first counts. */
static void ask_one(const survey *self, answer *into) {
    if (self->refusal && into->status == HTTP_UNAVAILABLE) return;
    http_request request = *self->exchange->request;
    char *query;
    cJSON_Delete(into->body);
    *into = (answer){into->node, .status = HTTP_INTERNAL_ERROR};
    if (asprintf(&query, "node=%u&check=%d&%s", into->node, self->is_dry_run, request.query) < 0)
        return;
    request.query = query;
    request.takes_post = !self->is_dry_run;
    route_call call = {&request, .upload = tyd_bytes_of(
                                     self->refusal, self->refusal ? strlen(self->refusal) + 1 : 0)};
    outcome result = relay_to(self->exchange->console, call, self->route, into->node);
    if (result.text) into->body = cJSON_Parse(result.text);
    if (into->body) into->status = result.status;
    free(result.text);
    free(query);
}

static void *ask_those_left(void *argument) {
    survey *self = argument;
    for (size_t i; (i = atomic_fetch_add(&self->next, 1)) < self->count;)
        ask_one(self, &self->answers[i]);
    return NULL;
}

/* Together, so that the nodes differ only briefly. Returns how many have agreed. */
static size_t ask_all(survey *self, bool is_dry_run) {
    self->is_dry_run = is_dry_run;
    atomic_store(&self->next, 0);
    pthread_t askers[ASKERS_MAX];
    size_t started = 0, agreed = 0;
    while (started < MIN(self->count, ASKERS_MAX) &&
           thread_start(&askers[started], "tyd-console-job", ask_those_left, self) == 0)
        started++;
    if (started == 0) ask_those_left(self);
    while (started > 0) pthread_join(askers[--started], NULL);
    for (size_t i = 0; i < self->count; i++) agreed += self->answers[i].status == HTTP_OK;
    return agreed;
}

static const char *text_in(const answer *given, const char *field) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(given->body, field));
    return text ? text : "";
}

static const char *message_of(const answer *given) {
    return given->body ? text_in(given, "message") : "Its answer is lost, for want of memory.";
}

static bool have_one_build(const survey *self) {
    for (size_t i = 1; i < self->count; i++) {
        if (strcmp(text_in(&self->answers[i], "build"), text_in(self->answers, "build")) != 0)
            return false;
    }
    return true;
}

static void write_verdict(FILE *out, const survey *self, size_t agreed) {
    if (self->is_dry_run && agreed == self->count) {
        fputs("Every node would accept it.", out);
    } else if (self->is_dry_run) {
        fprintf(out, "No node is changed, as %zu of %zu would not accept it.", self->count - agreed,
                self->count);
    } else if (agreed < self->count) {
        fprintf(out, "It went well on only %zu of %zu nodes, so they may differ now.", agreed,
                self->count);
    } else {
        fputs(have_one_build(self) ? "Done on every node."
                                   : "Done on every node, but their builds differ.",
              out);
    }
}

/* For the caller to free, or NULL. */
static char *summarize(const survey *self, size_t agreed) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    write_verdict(out, self, agreed);
    for (const answer *each = self->answers; each < self->answers + self->count; each++)
        fprintf(out, "\n%s: %s", node_title(self->exchange->runtime, each->node).text,
                message_of(each));
    fclose(out);
    return text;
}

static void respond(const survey *self, size_t agreed) {
    exchange *whole = self->exchange;
    char *message = summarize(self, agreed);
    whole->lacks_memory |= !message;
    if (agreed < self->count) {
        whole->status = self->is_dry_run ? HTTP_CONFLICT : HTTP_INTERNAL_ERROR;
        json_string(whole->body, "error", self->is_dry_run ? "not_reloaded" : "partly_reloaded");
    } else if (text_in(self->answers, "note")[0]) {
        json_string(whole->body, "note", text_in(self->answers, "note"));
    }
    json_string(whole->body, "message", message ? message : "");
    free(message);
    json nodes = json_array(whole->body, "nodes");
    for (const answer *each = self->answers; each < self->answers + self->count; each++) {
        json item = json_object(nodes, NULL);
        put_node(whole, item, each->node);
        json_optional(item, "error", each->body ? text_in(each, "error") : "no_memory");
        json_string(item, "message", message_of(each));
    }
}

/* No node has tried the change, so none would know that it has failed. */
static void spread_refusal(survey *self, size_t agreed) {
    char *refusal = summarize(self, agreed);
    self->refusal = refusal;
    if (refusal) ask_all(self, true);
    free(refusal);
}

static void change_all(survey *self, bool is_only_checked) {
    size_t agreed = ask_all(self, true);
    if (agreed == self->count && !is_only_checked) agreed = ask_all(self, false);
    if (self->is_dry_run && self->answers->status == HTTP_BAD_REQUEST) {
        refuse(self->exchange, HTTP_BAD_REQUEST, "bad_parameter", message_of(self->answers));
        return;
    }
    respond(self, agreed);
    if (self->is_dry_run && !is_only_checked) spread_refusal(self, agreed);
}

const char *refusal_passed_on(const exchange *self) {
    const char *text = self->upload.data;
    return self->upload.size > 0 && text[self->upload.size - 1] == '\0' ? text : NULL;
}

static void dispatch(exchange *self, route_fn *route, bool is_only_checked) {
    char node[SEARCH_SIZE];
    ask_text(self, "node", node);
    if (refer_by_parameter(self)) return;
    if (node[0] || !tyd_monitor_node(self->runtime)) {
        run_with_deep_stack(self, route);
        return;
    }
    survey *all = calloc(1, sizeof *all);
    self->lacks_memory |= !all;
    if (!all) return;
    all->exchange = self;
    all->route = route;
    /* A node that leaves meanwhile would shift the list, so the numbers are taken at one time. */
    uint32_t numbers[TYD_NODES_MAX];
    all->count = tyd_monitor_list_nodes(self->runtime, numbers);
    for (size_t i = 0; i < all->count; i++) all->answers[i].node = numbers[i];
    change_all(all, is_only_checked);
    for (size_t i = 0; i < all->count; i++) cJSON_Delete(all->answers[i].body);
    free(all);
}

void run_on_every_node(exchange *self, route_fn *route) {
    dispatch(self, route, is_dry_run(self));
}

void check_on_every_node(exchange *self, route_fn *route) {
    dispatch(self, route, true);
}
