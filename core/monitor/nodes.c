/* Says which node has an actor or a client, and passes the console's inquiries. */
#include <stdio.h>

#include "cluster/inquiries.h"
#include "monitor/monitor.h"
#include "persist/directory.h"
#include "runtime/runtime.h"

uint32_t tyd_monitor_node(const tyd_runtime *runtime) {
    return runtime->shared.node;
}

node_name tyd_monitor_node_name(tyd_runtime *runtime, uint32_t node) {
    struct cluster *self = runtime->shared.cluster;
    node_name name = {""};
    if (!self || node >= NODES) return name;
    pthread_mutex_lock(&self->lock);
    if (node == runtime->shared.node) {
        memcpy(name.text, self->own.name, sizeof name.text);
    } else if (self->standings[node].run == self->view.members[node].run) {
        memcpy(name.text, self->standings[node].report.name, sizeof name.text);
    }
    pthread_mutex_unlock(&self->lock);
    return name;
}

size_t tyd_monitor_list_nodes(tyd_runtime *runtime, uint32_t numbers[TYD_NODES_MAX]) {
    struct cluster *self = runtime->shared.cluster;
    size_t count = 0;
    pthread_mutex_lock(&self->lock);
    for (uint32_t node = 1; node <= TYD_NODES_MAX; node++) {
        if (self->view.members[node].run || node == runtime->shared.node) numbers[count++] = node;
    }
    pthread_mutex_unlock(&self->lock);
    return count;
}

/* What has no owner for now is as well seen from here. */
static uint32_t owner_of(const struct runtime_shared *shared, uint32_t bucket) {
    struct cluster *self = shared->cluster;
    if (!self) return 0;
    pthread_mutex_lock(&self->lock);
    uint32_t node = self->view.owners[bucket];
    pthread_mutex_unlock(&self->lock);
    return node ? node : shared->node;
}

/* Every node has an id for a service, and for each key that it has named. */
static void describe(tyd_runtime *runtime, actor_place *place) {
    const struct runtime_shared *shared = &runtime->shared;
    const struct service *service = service_of_id(shared->cluster, place->id);
    if (service) snprintf(place->type, sizeof place->type, "%s", service->name);
    char room[RECORD_KEY_MAX];
    tyd_bytes key = TYD_NO_BODY, whole = directory_key_of(shared->shards[0], place->id, room);
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    const struct actor_type *type = whole.size > 0 ? record_key_split(latest, whole, &key) : NULL;
    if (type) snprintf(place->type, sizeof place->type, "%s", type->name);
    hold_release(&latest->holds);
    if (service || type) place->key_size = key.size;
    if (type) memcpy(place->key, key.data, key.size);
}

static uint32_t locate_service(const struct runtime_shared *shared, const struct actor_type *type,
                               uint64_t *id) {
    const struct service *service =
        type_roams(shared, type) ? service_of_name(shared->cluster, type->name) : NULL;
    if (!service) return shared->node;
    *id = service->id;
    return owner_of(shared, service->bucket);
}

uint32_t tyd_monitor_locate(tyd_runtime *runtime, actor_place *place) {
    const struct runtime_shared *shared = &runtime->shared;
    if (!place->type[0] && id_is_far(shared, place->id)) return id_node(place->id);
    if (!place->type[0] && shared->cluster) describe(runtime, place);
    if (!place->type[0]) return shared->node;

    place->id = 0;
    const struct actor_type *type = loaded_code_find_type(&runtime->loaded_code, place->type);
    if (!type) return shared->node;
    if (place->key_size == 0) return locate_service(shared, type, &place->id);
    if (!type->def.is_persistent) return shared->node;
    char room[RECORD_KEY_MAX];
    key_digest digest =
        key_digest_of(record_key(type, tyd_bytes_of(place->key, place->key_size), room));
    place->id = directory_find(shared->shards[0], digest);
    return owner_of(shared, key_bucket(digest));
}

uint64_t tyd_monitor_find_name(tyd_runtime *runtime, const char *name) {
    return names_find(&runtime->shared.names, name).bits;
}

uint64_t tyd_monitor_find_account(tyd_runtime *runtime, const char *account) {
    const struct admission *admission = &runtime->admission;
    return admission->has_accounts ? names_find(&admission->accounts, account).bits : 0;
}

const char *tyd_monitor_persistent_type_after(tyd_runtime *runtime, const char *name) {
    struct catalog *catalog = loaded_code_borrow(&runtime->loaded_code);
    const char *next = NULL;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *each = catalog->types[i];
        if (each->def.is_persistent && !type_is_retired(each) && strcmp(each->name, name) > 0 &&
            (!next || strcmp(each->name, next) < 0))
            next = each->original->name;
    }
    hold_release(&catalog->holds);
    return next;
}

tyd_status tyd_monitor_ask_node(tyd_runtime *runtime, uint32_t node, tyd_bytes question,
                                tyd_time deadline, owned_bytes *answer) {
    return inquiries_ask(runtime->shared.cluster, node, question, deadline, answer);
}

bool tyd_monitor_start_answering(tyd_runtime *runtime,
                                 owned_bytes (*answer)(void *context, tyd_bytes question),
                                 void *context) {
    return !runtime->shared.cluster || inquiries_open(runtime->shared.cluster, answer, context);
}

void tyd_monitor_stop_answering(tyd_runtime *runtime, const void *context) {
    if (runtime->shared.cluster) inquiries_close(runtime->shared.cluster, context);
}
