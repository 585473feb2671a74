/* Reads a level's settings. */
#include "level/settings.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/input/hint.h"
#include "common/input/json.h"
#include "common/input/words.h"

#define MAP_KEYS "scale|blocking"
#define MESH_KEYS "scale|radius|height|climb|slope|cell"

/* In the order of MESH_KEYS. */
static const struct {
    size_t offset;
    double least, most;
} measures[] = {
    {offsetof(level_measures, scale), 0.0001, 10000}, {offsetof(level_measures, radius), 0.01, 100},
    {offsetof(level_measures, height), 0.1, 100},     {offsetof(level_measures, climb), 0, 100},
    {offsetof(level_measures, slope), 1, 85},         {offsetof(level_measures, cell), 0.01, 100},
};

static void read_measure(level_settings *self, const cJSON *member, place where, problems *faults) {
    int which = list_position(MESH_KEYS, span_of(member->string));
    double least = measures[which].least, most = measures[which].most;
    if (cJSON_IsNumber(member) && member->valuedouble >= least && member->valuedouble <= most) {
        memcpy((char *)&self->measures + measures[which].offset, &member->valuedouble,
               sizeof(double));
    } else {
        problems_add(faults, where, "%s: found %.80s; expected a number from %g to %g",
                     member->string, cJSON_IsNumber(member) ? json_text(member) : json_kind(member),
                     least, most);
    }
}

static void read_blocking(level_settings *self, const cJSON *member, place where,
                          problems *faults) {
    size_t used = 0;
    bool is_sound = cJSON_IsArray(member);
    self->blocking[used++] = '|'; /* so that an empty list is not the default */
    for (const cJSON *name = member->child; name && is_sound; name = name->next) {
        size_t room = sizeof self->blocking - used;
        is_sound = cJSON_IsString(name) && strlen(name->valuestring) + 1 < room;
        if (is_sound) used += (size_t)snprintf(self->blocking + used, room, "%s|", json_text(name));
    }
    if (!is_sound)
        problems_add(faults, where,
                     "blocking: expected a list of layers' names, such as [\"Water\"], of up to "
                     "1,000 bytes in all");
}

bool level_settings_read(level_settings *self, bool is_mesh, const char *text, const char *path,
                         problems *faults) {
    *self =
        (level_settings){{.scale = 1, .radius = 0.4, .height = 2, .climb = 0.5, .slope = 45}, ""};
    size_t earlier_faults = faults->count;
    const char *keys = is_mesh ? MESH_KEYS : MAP_KEYS;
    cJSON *root = text ? json_parse(text, path, faults) : NULL;
    if (root && !cJSON_IsObject(root))
        problems_add(faults, (place){path, json_line(root)},
                     "found %s; expected an object, such as {\"scale\": 0.01}", json_kind(root));
    for (const cJSON *each = cJSON_IsObject(root) ? root->child : NULL; each; each = each->next) {
        place where = {path, json_line(each)};
        if (list_position(keys, span_of(each->string)) >= 0) {
            (span_is(span_of(each->string), "blocking") ? read_blocking
                                                        : read_measure)(self, each, where, faults);
            continue;
        }
        hint advice = hint_for(each->string, faults);
        hint_offer_list(&advice, keys);
        problems_add(faults, where, "a %s has no setting \"%.80s\"; %s", is_mesh ? "mesh" : "map",
                     each->string, hint_text(&advice));
    }
    cJSON_Delete(root);
    if (self->measures.cell == 0) self->measures.cell = self->measures.radius / 2;
    return faults->count == earlier_faults;
}
