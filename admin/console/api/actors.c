/* The list of actors. */
#include "api/api.h"
#include "api/rows.h"

typedef enum { BY_DEPTH, BY_AGE, BY_BUSY, BY_TYPE, BY_CORE } order;

typedef struct {
    uint64_t actors;
    uint32_t place; /* in the alphabet */
    bool is_wanted;
    bool matches_search;
} type_entry;

/* After the ranking's rows comes a type_entry for each type. */
typedef struct {
    order sort;
    uint64_t min_depth;
    tyd_duration min_age;
    tyd_duration min_busy;
    char search[SEARCH_SIZE];
    uint64_t searched_id;
    uint32_t next;
    size_t types_at;
    ranking best;
} papers;

static type_entry *types_of(const papers *self) {
    return (type_entry *)(void *)((char *)self + self->types_at);
}

static bool is_wanted(const papers *self, const struct shard *shard, const struct actor *actor,
                      const type_entry *type) {
    return type->is_wanted && actor->depth >= self->min_depth &&
           (!self->min_age || oldest_age(shard, actor) >= self->min_age) &&
           (!self->min_busy || busy_time(shard, actor) >= self->min_busy) &&
           (type->matches_search || actor->id == self->searched_id ||
            (actor->extras && strcasestr(name_of(shard, actor), self->search)));
}

static uint64_t rank_of(const papers *self, const struct shard *shard, const struct actor *actor,
                        const type_entry *type) {
    switch (self->sort) {
    case BY_DEPTH: return ~(uint64_t)actor->depth;
    case BY_AGE: return ~(uint64_t)oldest_age(shard, actor);
    case BY_BUSY: return ~(uint64_t)busy_time(shard, actor);
    case BY_TYPE: return type->place;
    case BY_CORE: break;
    }
    return shard->core;
}

static bool scan(struct core *core, void *given) {
    papers *self = given;
    const struct shard *shard = core->shard;
    uint32_t end = tyd_private_backstage()->actor_table_end(&shard->actors);
    for (uint32_t stop = MIN(end, self->next + SLICE_ITEMS); self->next < stop; self->next++) {
        const struct actor *actor = actor_at(shard, self->next);
        if (!actor_is_live(actor)) continue;
        type_entry *type = &types_of(self)[actor->type->index];
        type->actors++;
        if (!is_wanted(self, shard, actor, type)) continue;
        actor_row *row = ranking_offer(&self->best, rank_of(self, shard, actor, type), actor->id);
        if (row) actor_row_fill(row, shard, actor);
    }
    return self->next >= end;
}

static tyd_duration ask_ms(exchange *self, const char *name) {
    uint64_t ms = ask_number(self, name, 0);
    return TYD_MS((int64_t)MIN(ms, INT64_MAX / TYD_MS(1)));
}

static void describe_types(const struct catalog *catalog, papers *asked, const char *only) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        type_entry *entry = &types_of(asked)[i];
        entry->is_wanted = !only[0] || strcmp(only, type->def.name) == 0;
        entry->matches_search = strcasestr(type->def.name, asked->search) ||
                                strcasestr(type->module->name, asked->search);
        for (size_t other = NO_TYPE + 1; asked->sort == BY_TYPE && other < catalog->type_count;
             other++) {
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
static void put_types(exchange *self, const survey *taken, type_entry *sums) {
    const struct catalog *catalog = self->catalog;
    for (uint32_t i = 0; i < catalog->type_count; i++) {
        sums[i] = (type_entry){.place = i};
        for (uint32_t core = 0; core < taken->core_count; core++) {
            if (survey_papers(taken, core))
                sums[i].actors += types_of(survey_papers(taken, core))[i].actors;
        }
    }
    qsort(sums, catalog->type_count, sizeof *sums, most_actors_first);
    json array = json_array(self->body, "types");
    for (const type_entry *each = sums; each < sums + catalog->type_count && each->actors > 0;
         each++) {
        json item = json_object(array, NULL);
        json_string(item, "type", catalog->types[each->place]->def.name);
        json_string(item, "module", catalog->types[each->place]->module->name);
        json_integer(item, "actors", each->actors);
    }
}

static void write_row(json array, const void *row) {
    actor_row_put(json_object(array, NULL), row);
}

void api_actors(exchange *self) {
    static const char *const orders[] = {"depth", "age", "busy", "type", "core", NULL};
    ranking best = ranking_of(sizeof(actor_row), ask_limit(self, LIST_DEFAULT, LIST_MAX));
    size_t types_at = (sizeof(papers) + ranking_room(&best) + alignof(type_entry) - 1) /
                      alignof(type_entry) * alignof(type_entry);
    size_t size = types_at + self->catalog->type_count * sizeof(type_entry);
    papers *asked = calloc(1, size);
    self->lacks_memory |= !asked;
    if (!asked) return;
    *asked = (papers){.next = 1, .types_at = types_at, .best = best};
    asked->sort = (order)ask_choice(self, "sort", orders, false);
    asked->min_depth = ask_number(self, "min_depth", 0);
    asked->min_age = ask_ms(self, "min_age_ms");
    asked->min_busy = ask_ms(self, "min_busy_ms");
    ask_text(self, "q", asked->search);
    asked->searched_id = strtoull(asked->search, NULL, 10);
    char only[SEARCH_SIZE];
    ask_text(self, "type", only);
    describe_types(self->catalog, asked, only);

    survey taken;
    survey_for_list(&taken, self, ask_core(self), (question){scan, asked, size, size});
    put_types(self, &taken, types_of(asked));
    rankings_list(self, &taken, offsetof(papers, best), "actors", write_row);
    survey_free(&taken);
    free(asked);
}
