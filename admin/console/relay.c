/* Packs requests and responses as inquiries, and follows referrals. */
#include "relay.h"

#include <stdio.h>

#include "base/clock.h"

/* A search by name takes up to one for each persistent type. */
enum { REFERRALS_MAX = 64, MESSAGE_SIZE = 400 };

/* More than a node waits for its cores, and less than the console's clients wait. */
#define PATIENCE TYD_SEC(17)

/* The query follows, with its zero, and then the upload. */
typedef struct {
    actor_place subject;
    char path[64];
    char peer[sizeof((console_action){0}).peer];
} question_head;

/* The response's text follows, if it has one. */
typedef struct {
    actor_place subject;
    uint32_t referred_to;
    uint32_t status;
} answer_head;

/* With no data if memory runs out. */
static owned_bytes join(const tyd_bytes *parts, size_t count) {
    owned_bytes all = {0};
    for (size_t i = 0; i < count; i++) all.size += parts[i].size;
    char *end = all.data = malloc(all.size);
    for (size_t i = 0; end && i < count; i++) {
        if (parts[i].size > 0) end = mempcpy(end, parts[i].data, parts[i].size);
    }
    return all;
}

static void mend(actor_place *received) {
    received->type[sizeof received->type - 1] = '\0';
    received->key_size = MIN(received->key_size, sizeof received->key);
}

static outcome explain(tyd_runtime *runtime, const route_call *call, uint32_t node,
                       tyd_status status) {
    if (status == TYD_NO_MEMORY) return (outcome){0};
    char message[MESSAGE_SIZE];
    if (status == TYD_NOT_FOUND) {
        snprintf(message, sizeof message, "That is of node %u, which is not in the cluster now.",
                 node);
        return outcome_of_refusal(HTTP_NOT_FOUND, "not_found", message);
    }
    bool may_happen =
        call->request->takes_post && (status == TYD_UNAVAILABLE || status == TYD_TIMEOUT);
    snprintf(message, sizeof message, "Only %s can answer that, and it %s.%s",
             node_title(runtime, node).text,
             status == TYD_UNAVAILABLE   ? "can't be reached from this node"
             : status == TYD_TIMEOUT     ? "has not answered in time"
             : status == TYD_UNSUPPORTED ? "has no console running"
             : status == TYD_FULL        ? "is too busy, or its link is"
             : status == TYD_LIMIT       ? "can't pass over 16 MiB to this one; use its own console"
                                         : "has given an answer that can't be read",
             may_happen ? " The action may still happen." : "");
    return outcome_of_refusal(HTTP_UNAVAILABLE, "node_unavailable", message);
}

static tyd_status read_answer(tyd_bytes answer, outcome *result) {
    answer_head head;
    if (answer.size < sizeof head) return TYD_INVALID;
    memcpy(&head, answer.data, sizeof head);
    mend(&head.subject);
    *result = (outcome){(http_status)head.status, NULL, head.referred_to, head.subject};
    if (!head.referred_to)
        result->text = strndup((const char *)answer.data + sizeof head, answer.size - sizeof head);
    return TYD_OK;
}

static outcome ask(tyd_runtime *runtime, const route_call *call, uint32_t node, tyd_time deadline) {
    const http_request *request = call->request;
    question_head head = {.subject = call->subject};
    snprintf(head.path, sizeof head.path, "%s", request->path);
    snprintf(head.peer, sizeof head.peer, "%s by node %u", request->peer,
             tyd_monitor_node(runtime));
    const tyd_bytes parts[] = {
        TYD_BODY(head), {request->query, strlen(request->query) + 1}, call->upload};
    owned_bytes question = join(parts, COUNT_OF(parts)), answer = {0};
    tyd_status status =
        question.data ? tyd_monitor_ask_node(runtime, node, bytes_in(question), deadline, &answer)
                      : TYD_NO_MEMORY;
    outcome result = {0};
    if (status == TYD_OK) status = read_answer(bytes_in(answer), &result);
    free(question.data);
    free(answer.data);
    return status == TYD_OK ? result : explain(runtime, call, node, status);
}

static outcome run_on(tyd_console *console, const route_call *call, route_fn *route, uint32_t node,
                      tyd_time deadline) {
    return node == tyd_monitor_node(console->runtime) ? exchange_run(console, call, route)
                                                      : ask(console->runtime, call, node, deadline);
}

outcome relay_to(tyd_console *console, route_call call, route_fn *route, uint32_t node) {
    return run_on(console, &call, route, node, clock_monotonic() + PATIENCE);
}

outcome relay_follow(tyd_console *console, route_call call, route_fn *route) {
    const tyd_time deadline = clock_monotonic() + PATIENCE;
    outcome result = exchange_run(console, &call, route);
    for (int left = REFERRALS_MAX; result.referred_to && left > 0; left--) {
        call.subject = result.subject;
        result = run_on(console, &call, route, result.referred_to, deadline);
    }
    return result.referred_to ? outcome_of_refusal(HTTP_UNAVAILABLE, "node_unavailable",
                                                   "That is moving between nodes. Try again.")
                              : result;
}

static outcome run_question(tyd_console *console, tyd_bytes question, route_finder *find) {
    question_head head;
    const char *start = question.data, *end = start + question.size;
    const char *zero = question.size > sizeof head
                           ? memchr(start + sizeof head, 0, question.size - sizeof head)
                           : NULL;
    if (!zero)
        return outcome_of_refusal(HTTP_BAD_REQUEST, "bad_request", "Its node can't read that.");
    memcpy(&head, start, sizeof head);
    mend(&head.subject);
    head.path[sizeof head.path - 1] = head.peer[sizeof head.peer - 1] = '\0';
    http_request request = {.path = head.path, .query = start + sizeof head, .peer = head.peer};
    route_call call = {&request, head.subject, {zero + 1, (size_t)(end - zero - 1)}};
    route_fn *route = find(head.path, &call.subject.id);
    return route ? exchange_run(console, &call, route)
                 : outcome_of_refusal(HTTP_NOT_FOUND, "not_found", "Its node has no such route.");
}

owned_bytes relay_answer(tyd_console *console, tyd_bytes question, route_finder *find) {
    outcome result = run_question(console, question, find);
    answer_head head = {result.subject, result.referred_to, result.status};
    const tyd_bytes parts[] = {TYD_BODY(head),
                               {result.text, result.text ? strlen(result.text) : 0}};
    owned_bytes answer =
        result.text || result.referred_to ? join(parts, COUNT_OF(parts)) : (owned_bytes){0};
    free(result.text);
    return answer;
}
