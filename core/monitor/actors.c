/* Lists actors, and counts them by type. */
#include "monitor/rows.h"

typedef struct {
    uint64_t actors;
    uint32_t place; /* in the alphabet */
    bool is_wanted;
    bool matches_search;
} type_entry;

/* After the ranking's rows comes a type_entry for each type. */
typedef struct {
    actor_filter filter;
    uint64_t searched_id;
    uint32_t next;
    size_t types_at;
    size_t type_count;
    ranking best;
} query_data;

static type_entry *types_of(const query_data *self) {
    return (type_entry *)(void *)((char *)self + self->types_at);
}

static bool passes(const query_data *self, const struct shard *shard, const struct actor *actor,
                   const type_entry *type) {
    return type->is_wanted && actor->depth >= self->filter.min_depth &&
           (!self->filter.min_age || oldest_age(shard, actor) >= self->filter.min_age) &&
           (!self->filter.min_busy || busy_time(shard, actor) >= self->filter.min_busy);
}

/* A client's own actors all have its name, and go after the others that do. */
static uint32_t distance_of(const query_data *self, const struct shard *shard,
                            const struct actor *actor, const char *display_name) {
    if (actor->id == self->searched_id) return 0;
    uint32_t by_name = match_distance(name_of(shard, actor), self->filter.search);
    uint32_t nearest = match_distance(display_name, self->filter.search);
    nearest = MIN(nearest, by_name);
    if (nearest != NO_MATCH) return 2 * nearest + (actor->type->def.route == TYD_PER_CLIENT);
    return types_of(self)[actor->type->index].matches_search ? 2 * DISPLAY_NAME_SIZE : NO_MATCH;
}

static uint64_t rank_of(const query_data *self, const struct shard *shard,
                        const struct actor *actor, uint32_t distance) {
    switch (self->filter.sort) {
    case BY_DEPTH: return ~(uint64_t)actor->depth;
    case BY_AGE: return ~(uint64_t)oldest_age(shard, actor);
    case BY_BUSY: return ~(uint64_t)busy_time(shard, actor);
    case BY_TYPE: return types_of(self)[actor->type->index].place;
    case BY_MATCH: return distance;
    case BY_CORE: break;
    }
    return shard->core;
}

/* With no search, only an actor that gets a row is described. Returns how many hooks have run. */
static unsigned offer(query_data *self, struct shard *shard, struct actor *actor) {
    tyd_description description;
    bool is_search = self->filter.search[0];
    unsigned hooks = is_search ? actor_describe(shard, actor, &description) : 0;
    uint32_t distance = is_search ? distance_of(self, shard, actor, description.name) : 0;
    if (distance == NO_MATCH) return hooks;
    actor_row *row = ranking_offer(&self->best, rank_of(self, shard, actor, distance), actor->id);
    if (!row) return hooks;
    if (!is_search) hooks = actor_describe(shard, actor, &description);
    actor_row_fill(row, shard, actor, &description);
    return hooks;
}

static bool scan(struct shard *shard, void *given) {
    query_data *self = given;
    uint32_t end = actor_table_end(&shard->actors);
    for (size_t spent = 0; self->next < end && spent < SLICE_ITEMS; self->next++, spent++) {
        struct actor *actor = actor_at(shard, self->next);
        if (!actor_is_live(actor) || actor->type->index >= self->type_count) continue;
        type_entry *type = &types_of(self)[actor->type->index];
        type->actors++;
        if (passes(self, shard, actor, type))
            spent += (size_t)offer(self, shard, actor) * HOOK_ITEMS;
    }
    return self->next >= end;
}

static void describe_types(const struct catalog *catalog, query_data *asked) {
    const char *only = asked->filter.type;
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        type_entry *entry = &types_of(asked)[i];
        entry->is_wanted = !only[0] || strcmp(only, type->def.name) == 0;
        entry->matches_search = strcasestr(type->def.name, asked->filter.search) ||
                                strcasestr(type->module->name, asked->filter.search);
        for (size_t other = NO_TYPE + 1;
             asked->filter.sort == BY_TYPE && other < catalog->type_count; other++) {
            entry->place += strcmp(catalog->types[other]->def.name, type->def.name) < 0;
        }
    }
}

static int most_actors_first(const void *left, const void *right) {
    const type_entry *a = left, *b = right;
    if (a->actors != b->actors) return a->actors > b->actors ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* `sums` has room for each type. */
static void list_types(const struct catalog *catalog, const answers *all, type_entry *sums,
                       row_sink types) {
    for (uint32_t i = 0; i < catalog->type_count; i++) {
        sums[i] = (type_entry){.place = i};
        for (uint32_t core = 0; core < all->core_count; core++) {
            if (answer_of(all, core)) sums[i].actors += types_of(answer_of(all, core))[i].actors;
        }
    }
    qsort(sums, catalog->type_count, sizeof *sums, most_actors_first);
    for (const type_entry *each = sums; each < sums + catalog->type_count && each->actors > 0;
         each++) {
        const struct actor_type *type = catalog->types[each->place]->original;
        types.take(types.context, &(type_row){type->def.name, type->module->name, each->actors});
    }
}

static tyd_status list_actors(tyd_runtime *runtime, const struct catalog *catalog,
                              const actor_filter *filter, row_list *actors, row_sink types) {
    ranking best = ranking_of(sizeof(actor_row), actors->limit);
    size_t types_at = (sizeof(query_data) + ranking_room(&best) + alignof(type_entry) - 1) /
                      alignof(type_entry) * alignof(type_entry);
    size_t size = types_at + catalog->type_count * sizeof(type_entry);
    query_data *asked = calloc(1, size);
    if (!asked) return TYD_NO_MEMORY;
    *asked = (query_data){
        *filter, strtoull(filter->search, NULL, 10), 1, types_at, catalog->type_count, best};
    describe_types(catalog, asked);

    answers all;
    tyd_status status =
        query_all(&all, runtime, actors->core, (question){scan, {asked, size}, size});
    if (status == TYD_OK) status = rankings_merge(&all, offsetof(query_data, best), actors);
    list_types(catalog, &all, types_of(asked), types);
    answers_free(&all);
    free(asked);
    return status;
}

tyd_status tyd_monitor_actors(tyd_runtime *runtime, const actor_filter *filter, row_list *actors,
                              row_sink types) {
    struct catalog *latest = loaded_code_borrow(&runtime->loaded_code);
    tyd_status status = list_actors(runtime, latest, filter, actors, types);
    hold_release(&latest->holds);
    return status;
}
