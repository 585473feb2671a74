/* Zones and their maps, from what zones show: the console does not link the gameplay library. */
#include "api/api.h"
#include "api/rows.h"

enum {
    DEFAULT_UNITS = 2000,
    UNITS_MAX = 10000,
    UNIT_LINE_SIZE = 140,
    SUMMARY_LINES = 4,
    SUMMARY_ROOM = 256,
    ZONES_PER_SLICE = 64
};

typedef struct {
    row_head head;
    actor_name name;
    transcript summary;
    char room[SUMMARY_ROOM];
} zone_row;

/* NULL without the module "game". */
static const struct actor_type *zone_type(const struct catalog *catalog) {
    for (size_t i = NO_TYPE + 1; i < catalog->type_count; i++) {
        const struct actor_type *type = catalog->types[i];
        if (strcmp(type->def.name, "zone") == 0 && strcmp(type->module->name, "game") == 0)
            return type->original;
    }
    return NULL;
}

static bool is_started_zone(const struct actor *actor, const struct actor_type *type) {
    return actor && actor_is_live(actor) && actor->type->original == type &&
           actor->parts_started > 0 && !(actor->flags & ACTOR_ENDING);
}

static void fill_row(zone_row *row, struct shard *shard, struct actor *actor) {
    *row = (zone_row){{row->head.rank, actor->id},
                      .summary = transcript_of("", SUMMARY_LINES, SUMMARY_ROOM)};
    if (actor->extras) row->name = actor_extras(shard, actor)->name;
    tyd_private_backstage()->inspect(shard, actor, &row->summary.inspection);
}

/* These are written with a point in any locale, which strtod might not expect. */
static double read_decimal(const char *text, const char **end) {
    char *rest;
    bool is_negative = text[strspn(text, " ")] == '-';
    double value = (double)llabs(strtoll(text, &rest, 10)), scale = 1;
    if (*rest == '.') {
        for (rest++; *rest >= '0' && *rest <= '9'; rest++) {
            value = 10 * value + (*rest - '0');
            scale *= 10;
        }
    }
    *end = rest;
    return (is_negative ? -value : value) / scale;
}

static void put_zone(json object, const zone_row *row) {
    json_id(object, "id", row->head.id);
    json_integer(object, "core", id_core(row->head.id));
    json_optional(object, "name", row->name.text);
    static const char *const names[SUMMARY_LINES] = {"half_size", "players", "monsters", "awake"};
    shown_line line;
    for (size_t i = 0, offset = 0;
         i < SUMMARY_LINES && transcript_next(&row->summary, &offset, &line); i++) {
        json_number(object, names[i], read_decimal(line.value, &line.value));
    }
}

typedef struct {
    const struct actor_type *type;
    uint32_t next;
    ranking best;
} list_papers;

static bool scan(struct core *core, void *given) {
    list_papers *self = given;
    struct shard *shard = core->shard;
    uint32_t end = self->type ? tyd_private_backstage()->actor_table_end(&shard->actors) : 0;
    for (uint32_t stop = MIN(end, self->next + SLICE_ITEMS), left = ZONES_PER_SLICE;
         self->next < stop && left > 0; self->next++) {
        struct actor *actor = actor_at(shard, self->next);
        if (!is_started_zone(actor, self->type)) continue;
        zone_row *row = ranking_offer(&self->best, id_index(actor->id), actor->id);
        if (!row) continue;
        fill_row(row, shard, actor);
        left--;
    }
    return self->next >= end;
}

static void write_row(json array, const void *row) {
    put_zone(json_object(array, NULL), row);
}

void api_zones(exchange *self) {
    list_papers asked = {zone_type(self->catalog), 1,
                         ranking_of(sizeof(zone_row), ask_limit(self, LIST_DEFAULT, LIST_MAX))};
    survey taken;
    survey_for_list(
        &taken, self, ANY_CORE,
        (question){scan, &asked, sizeof asked, sizeof asked + ranking_room(&asked.best)});
    rankings_list(self, &taken, offsetof(list_papers, best), "zones", write_row);
    survey_free(&taken);
}

typedef struct {
    const struct actor_type *type;
    uint64_t id;
    zone_row zone; /* its id is 0 until it is found */
    transcript map;
} map_papers;

static bool draw(struct core *core, void *given) {
    map_papers *self = given;
    struct actor *actor = actor_find(core->shard, self->id);
    if (!is_started_zone(actor, self->type)) return true;
    if (!self->zone.head.id) fill_row(&self->zone, core->shard, actor);
    return tyd_private_backstage()->inspect(core->shard, actor, &self->map.inspection);
}

static void put_unit(json object, const shown_line *line) {
    const char *rest;
    json_string(object, "id", line->name);
    json_number(object, "x", read_decimal(line->value, &rest));
    json_number(object, "y", read_decimal(rest, &rest));
    json_string(object, "kind", rest[1] == 'p' ? "player" : "monster");
    rest = strchr(rest + 1, ' ');
    json_boolean(object, "is_awake", rest[1] == '1');
    json_string(object, "state", rest + strlen(" 1 "));
}

void api_zone(exchange *self) {
    size_t limit = ask_limit(self, DEFAULT_UNITS, UNITS_MAX);
    map_papers asked = {zone_type(self->catalog), self->id,
                        .map = transcript_of("map", limit, limit * UNIT_LINE_SIZE)};
    survey taken;
    const map_papers *found =
        survey_one(&taken, self, id_core(self->id),
                   (question){draw, &asked, sizeof asked, sizeof asked + asked.map.room});
    if (found && found->zone.head.id) {
        put_run(self);
        put_zone(json_object(self->body, "zone"), &found->zone);
        json_boolean(self->body, "is_partial", found->map.inspection.is_full);
        json units = json_array(self->body, "units");
        shown_line line;
        for (size_t offset = 0; transcript_next(&found->map, &offset, &line);) {
            if (strcmp(line.module, "game") == 0) put_unit(json_object(units, NULL), &line);
        }
    } else {
        refuse(self, HTTP_NOT_FOUND, "not_found", "No zone has that id now.");
    }
    survey_free(&taken);
}
