/* Chooses the node for a request. */
#include "api/referrals.h"

#include <errno.h>
#include <stdio.h>
#include <tickyard/cluster.h>

#include "base/id.h"

static bool refer(exchange *self, uint32_t node) {
    uint32_t own = tyd_monitor_node(self->runtime);
    if (own && node != own && node < NODES) self->referred_to = node;
    return self->referred_to || self->is_refused;
}

bool refer_by_id(exchange *self, uint64_t id) {
    return refer(self, id_node(id));
}

bool refer_by_actor(exchange *self) {
    return refer(self, tyd_monitor_locate(self->runtime, &self->subject));
}

actor_place place_of_key(const char *type, tyd_bytes key) {
    actor_place place = {0};
    if (strlen(type) >= sizeof place.type || key.size > sizeof place.key) return place;
    memcpy(place.type, type, strlen(type));
    place.key_size = key.size;
    if (key.size > 0) memcpy(place.key, key.data, key.size);
    return place;
}

bool refer_by_key(exchange *self, const char *type, tyd_bytes key) {
    self->subject = place_of_key(type, key);
    return refer_by_actor(self);
}

uint64_t id_from_text(const char *text) {
    if (text[strspn(text, "0123456789")]) return 0;
    errno = 0;
    uint64_t id = strtoull(text, NULL, 10);
    return errno ? 0 : id;
}

/* A number goes before a name. Nodes may share a name, and then the one that is asked answers. */
static uint32_t find_node(tyd_runtime *runtime, const char *text) {
    uint32_t named = 0, own = tyd_monitor_node(runtime);
    tyd_node_info each;
    for (size_t i = 0; tyd_node_read(runtime, i, &each) == TYD_OK; i++) {
        if (each.number == id_from_text(text)) return each.number;
        if (strcmp(each.report.name, text) == 0 && (!named || each.number == own))
            named = each.number;
    }
    return named;
}

bool refer_by_parameter(exchange *self) {
    char text[SEARCH_SIZE];
    ask_text(self, "node", text);
    if (!text[0]) return self->is_refused;
    uint32_t node = find_node(self->runtime, text);
    if (!node) refuse(self, HTTP_NOT_FOUND, "not_found", "No node has that name or number now.");
    return refer(self, node) || !is_this_run(self, "node_run");
}
