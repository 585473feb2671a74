/* The cluster's nodes and their builds, and this node's drain. */
#include <stdio.h>
#include <tickyard/cluster.h>

#include "api/api.h"

enum { BUILDS_MAX = 1024, MESSAGE_SIZE = 800 };

typedef struct {
    char text[2 * NAME_SIZE]; /* "bank 3f2a9c81d0e4" */
    size_t count;
    bool is_on[TYD_NODES_MAX + 1];
} build_row;

typedef struct {
    size_t reporting; /* nodes that have said what they run */
    size_t count;
    build_row rows[BUILDS_MAX];
} build_list;

static void note_build(build_list *self, const char *text, uint32_t node) {
    build_row *row = self->rows;
    while (row < self->rows + self->count && strcmp(row->text, text) != 0) row++;
    if (row == self->rows + BUILDS_MAX) return;
    if (row == self->rows + self->count) {
        snprintf(row->text, sizeof row->text, "%s", text);
        self->count++;
    }
    row->count += !row->is_on[node];
    row->is_on[node] = true;
}

static void note_builds(build_list *self, tyd_node_info *node) {
    self->reporting += node->report.builds[0] != '\0';
    for (char *rest = node->report.builds, *each; (each = strsep(&rest, ","));) {
        each += *each == ' ';
        if (*each) note_build(self, each, node->number);
    }
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const build_row *)left)->text, ((const build_row *)right)->text);
}

static void put_builds(json array, build_list *all) {
    qsort(all->rows, all->count, sizeof *all->rows, by_text);
    for (build_row *row = all->rows; row < all->rows + all->count; row++) {
        json item = json_object(array, NULL);
        char *build = row->text;
        json_string(item, "module", strsep(&build, " "));
        json_optional(item, "build", build);
        json_boolean(item, "is_everywhere", row->count == all->reporting);
        json nodes = json_array(item, "nodes");
        for (uint32_t node = 1; node <= TYD_NODES_MAX; node++) {
            if (row->is_on[node]) json_integer(nodes, NULL, node);
        }
    }
}

/* Without the database, the age of another's lease is only a guess. */
static const char *state_of(tyd_runtime *runtime, const tyd_node_info *node) {
    tyd_cluster_info own = {0};
    tyd_cluster_read(runtime, &own);
    bool has_lapsed =
        !own.database_fault.message[0] && node->lease_age >= tyd_monitor_server(runtime).lease;
    if (node->number == own.node ? own.is_suspended : has_lapsed) return "suspended";
    return node->state == TYD_NODE_ACTIVE     ? "active"
           : node->state == TYD_NODE_DRAINING ? "draining"
                                              : "starting";
}

static void put_member(tyd_runtime *runtime, json item, const tyd_node_info *node) {
    bool is_own = node->number == tyd_monitor_node(runtime);
    const tyd_node_report *report = &node->report;
    json_integer(item, "number", node->number);
    json_optional(item, "name", report->name);
    json_string(item, "state", state_of(runtime, node));
    json_optional(item, "address", report->address);
    json_optional(item, "release", report->release);
    json_integer(item, "cores", report->cores);
    json_number(item, "busy", report->busy_permille / 1000.0);
    json_integer(item, "actors", report->actors);
    json_integer(item, "clients", report->clients);
    json_integer(item, "buckets", node->buckets);
    json_optional(item, "services", node->services);
    json_signed(item, "lease_age_ns", node->lease_age);
    json_integer(item, "links_down", report->unreachable);
    json_string(item, "link", is_own ? "own" : node->is_reachable ? "up" : "down");
    json_integer(item, "backlog_bytes", node->backlog_bytes);
    json_integer(item, "sent_bytes", node->bytes_sent);
    json_integer(item, "resent_bytes", node->bytes_resent);
    json_integer(item, "received_bytes", node->bytes_received);
}

void api_nodes(exchange *self) {
    build_list *builds = calloc(1, sizeof *builds);
    self->lacks_memory |= !builds;
    if (!builds) return;
    put_run(self);
    json_integer(self->body, "buckets", TYD_BUCKETS);
    json nodes = json_array(self->body, "nodes");
    tyd_node_info each;
    for (size_t i = 0; tyd_node_read(self->runtime, i, &each) == TYD_OK; i++) {
        put_member(self->runtime, json_object(nodes, NULL), &each);
        note_builds(builds, &each);
    }
    put_builds(json_array(self->body, "builds"), builds);
    free(builds);
}

/* One at a time, so that those who wait for it can't take all the console's threads. */
void api_drain(exchange *self) {
    if (atomic_exchange(&self->console->is_draining, true)) {
        refuse(self, HTTP_CONFLICT, "not_drained", "A drain of this node is under way already.");
        return;
    }
    tyd_error error;
    tyd_status status = tyd_cluster_drain(self->runtime, &error);
    atomic_store(&self->console->is_draining, false);
    if (status == TYD_OK) {
        put_done(self,
                 "Drained %s. The others have its keys, services and clients, so it can stop.",
                 node_title(self->runtime, tyd_monitor_node(self->runtime)).text);
        return;
    }
    bool has_begun = status == TYD_UNAVAILABLE || status == TYD_TIMEOUT;
    if (has_begun) put_done(self, "Began a drain, which is not finished: %s.", error.message);
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s: %s.",
             has_begun ? "The drain has begun, but is not finished" : "It can't be drained",
             error.message);
    refuse(self, has_begun ? HTTP_UNAVAILABLE : HTTP_CONFLICT, "not_drained", message);
}
