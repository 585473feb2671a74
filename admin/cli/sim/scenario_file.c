/* Reads a scenario's JSON, apart from its steps. */
#include "sim/scenario_file.h"

#include "config_file.h"
#include "sim/steps.h"
#include "sim/values.h"
#include "sim/zone_keys.h"
#include "support/must.h"

enum { UNITS_MAX = 1 << 20, DEFAULT_HALF_SIZE = 1000 };

#define OWN_KEYS "seed|until_ms|buffs|monsters|unit_skills|zone|units|steps"
#define ALL_KEYS OWN_KEYS "|modules"
#define DEFAULT_TAIL TYD_SEC(60)

bool scenario_is_likely(const cJSON *root) {
    for (const cJSON *each = cJSON_IsObject(root) ? root->child : NULL; each; each = each->next) {
        if (is_among(each, OWN_KEYS)) return true;
    }
    return false;
}

static void read_stats(const document *file, const cJSON *stats, scenario_unit *unit) {
    if (!expect(file, stats, cJSON_IsObject(stats), "an object, such as {\"hp\": 500}") ||
        !expect_at_most(file, stats, TYD_STATS_MAX - 1) || unit->stats) {
        return;
    }
    unit->stats = must_allocate((size_t)cJSON_GetArraySize(stats), sizeof *unit->stats);
    for (const cJSON *member = stats->child; member; member = member->next) {
        span name = {member->string, strlen(member->string)};
        if (is_among(member, "hp")) {
            unit->hp = read_number(file, member, 0, 1, TYD_AMOUNT_LIMIT);
        } else if (name.size == 0 || name_fault(name) || span_trim(name).size != name.size) {
            COMPLAIN(file, member, "\"%.*s\" can't be a stat's name", QUOTED(name));
        } else {
            tyd_fixed base = read_number(file, member, 3, -TYD_STAT_LIMIT, TYD_STAT_LIMIT);
            unit->stats[unit->stat_count++] = (tyd_stat){member->string, base};
        }
    }
}

static void read_id(scenario *self, const document *file, const cJSON *member,
                    scenario_unit *unit) {
    if (!(unit->id = read_name(file, member))) return;
    uint32_t earlier = word_index_get(&self->units_by_id, unit->id);
    if (earlier) {
        COMPLAIN(file, member, "id: \"%s\" is on line %d already", unit->id,
                 self->units[earlier - 1].line);
    } else if (!word_index_add(&self->units_by_id, unit->id, (uint32_t)self->unit_count)) {
        must_have(NULL);
    }
}

static void read_unit(scenario *self, const document *file, const cJSON *entry) {
    if (!cJSON_IsObject(entry) || !cJSON_HasObjectItem(entry, "id")) {
        COMPLAIN(file, entry,
                 "units: each is an object with an \"id\", such as {\"id\": \"hero\"}");
        return;
    }
    scenario_unit *unit = &self->units[self->unit_count++];
    unit->line = json_line(entry);
    for (const cJSON *member = entry->child; member; member = member->next) {
        if (is_among(member, "id")) {
            read_id(self, file, member, unit);
        } else if (is_among(member, "stats")) {
            read_stats(file, member, unit);
        } else if (is_among(member, "monster")) {
            unit->monster = read_name(file, member);
        } else if (is_among(member, "at")) {
            unit->at = read_point(file, member, self);
        } else if (is_among(member, "height")) {
            unit->height = read_length(file, member, -TYD_FIXED(TYD_LENGTH_MAX));
        } else if (is_among(member, "sight")) {
            unit->sight = read_length(file, member, 0);
        } else if (!is_note(member)) {
            refuse_key(file, member, "id|stats|monster|at|height|sight", " in a unit");
        }
    }
}

static void read_units(scenario *self, const document *file, const cJSON *units) {
    if (!expect(file, units, cJSON_IsArray(units), "a list") ||
        !expect_at_most(file, units, UNITS_MAX))
        return;
    self->units = must_allocate((size_t)cJSON_GetArraySize(units), sizeof *self->units);
    for (const cJSON *entry = units->child; entry; entry = entry->next)
        read_unit(self, file, entry);
}

static void read_table(scenario *self, const document *file, const char *text, const cJSON *root,
                       const char *name) {
    const cJSON *member = cJSON_GetObjectItem(root, name);
    if (!member || cJSON_IsNull(member)) return;
    bool is_path = cJSON_IsString(member) && json_text(member)[0];
    if (!expect(file, member, is_path || cJSON_IsArray(member), "a file's path, or a list of rows"))
        return;
    self->tables[self->table_count++] =
        (tyd_table_source){name,
                           is_path ? resolve_path(json_text(member), place_of(file, member))
                                   : must_format("%s", file->path),
                           is_path ? TYD_NO_BODY : tyd_bytes_of(text, strlen(text))};
}

static void read_end(scenario *self, const document *file, const cJSON *until) {
    const scenario_step *last = self->step_count ? &self->steps[self->step_count - 1] : NULL;
    size_t earlier_faults = file->faults->count;
    self->until = until ? read_ms(file, until, 0) : (last ? last->at : 0) + DEFAULT_TAIL;
    if (last && last->at > self->until && file->faults->count == earlier_faults) {
        problems_warn(file->faults, (place){file->path, last->line},
                      last->is_repeat ? "this step repeats past until_ms, so it runs fewer times"
                                      : "this step is after until_ms, so it never runs");
    }
}

/* Whatever passes here, cJSON_GetObjectItem finds: it ignores case, but not spaces. */
static void check_keys(const document *file, const cJSON *root) {
    const cJSON *firsts[sizeof ALL_KEYS] = {0};
    for (const cJSON *each = root->child; each; each = each->next) {
        if (is_note(each)) continue;
        int position = list_position(ALL_KEYS, (span){each->string, strlen(each->string)});
        if (position < 0) {
            refuse_key(file, each, ALL_KEYS, "");
        } else if (!firsts[position]) {
            firsts[position] = each;
        } else if (!has_key(each, firsts[position]->string)) {
            COMPLAIN(file, each, "the key \"%s\" is here already, in another case", each->string);
        }
    }
}

bool scenario_read(scenario *self, const document *file, const char *text, const cJSON *root) {
    *self = (scenario){.path = file->path, .zone.half_size = DEFAULT_HALF_SIZE};
    size_t earlier_faults = file->faults->count;
    if (!cJSON_IsObject(root)) {
        if (root)
            COMPLAIN(file, root, "found %s; expected an object, with \"units\" and \"steps\"",
                     json_kind(root));
        return false;
    }
    check_keys(file, root);
    const cJSON *member;
    if ((member = cJSON_GetObjectItem(root, "seed")))
        self->seed = (uint64_t)read_number(file, member, 0, 0, INT64_MAX);
    if ((member = cJSON_GetObjectItem(root, "modules")))
        config_file_read_modules(&self->modules, file, member);
    read_table(self, file, text, root, "buffs");
    read_table(self, file, text, root, "monsters");
    read_table(self, file, text, root, TYD_SKILLS_TABLE);
    if ((member = cJSON_GetObjectItem(root, "zone"))) zone_keys_read(&self->zone, file, member);
    if ((member = cJSON_GetObjectItem(root, "units"))) read_units(self, file, member);
    if ((member = cJSON_GetObjectItem(root, "steps"))) steps_read(self, file, member);
    read_end(self, file, cJSON_GetObjectItem(root, "until_ms"));
    return file->faults->count == earlier_faults;
}

void scenario_free(scenario *self) {
    for (size_t i = 0; i < self->table_count; i++) free((void *)self->tables[i].path);
    for (size_t i = 0; i < self->unit_count; i++) free(self->units[i].stats);
    zone_keys_free(&self->zone);
    free(self->units);
    free(self->steps);
    word_index_free(&self->units_by_id);
    config_free(&self->modules);
}
