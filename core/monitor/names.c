/* Says what people call some actors or clients, and what those are linked to. */
#include "monitor/rows.h"

enum { NAMES_PER_SLICE = 64 };

typedef struct {
    named_ids wanted;
    size_t next;
    ranking found;
} query_data;

static void name_actor(query_data *self, struct shard *shard, uint64_t id) {
    struct actor *actor = actor_asked_for(shard, id);
    name_row *row = actor ? ranking_offer(&self->found, self->next, id) : NULL;
    if (!row) return;
    const struct actor_type *type = actor->type->original;
    *row = (name_row){row->head, type->def.name, .module = type->module->name};
    if (actor->extras) memcpy(row->name, name_of(shard, actor), sizeof row->name);
    actor_describe(shard, actor, &row->description);
}

static void name_client(query_data *self, const struct shard *shard, uint64_t id) {
    const struct client *client = client_find(shard->gateway, id);
    name_row *row =
        client && !client->has_ended ? ranking_offer(&self->found, self->next, id) : NULL;
    if (!row) return;
    *row = (name_row){.head = row->head};
    tyd_describe_name(&row->description, client_title(client));
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    for (size_t stop = MIN(self->wanted.count, self->next + NAMES_PER_SLICE); self->next < stop;
         self->next++) {
        uint64_t id = self->wanted.ids[self->next];
        self->wanted.are_clients ? name_client(self, shard, id) : name_actor(self, shard, id);
    }
    return self->next == self->wanted.count;
}

tyd_status tyd_monitor_names(tyd_runtime *runtime, const named_ids *wanted, row_list *names) {
    query_data asked = {*wanted, .found = ranking_of(sizeof(name_row), names->limit)};
    return query_for_list(NULL, runtime, scan, TYD_BODY(asked), names);
}
