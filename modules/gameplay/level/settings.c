/* Reads a level's settings. */
#include "level/settings.h"

#include <stdio.h>
#include <string.h>

#include "common/check.h"
#include "common/input/hint.h"
#include "common/input/json.h"
#include "common/input/words.h"

#define MAP_KEYS "scale|blocking"
#define MESH_KEYS "scale|radius|height|climb|slope|cell|flip"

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

static void read_flip(level_settings *self, const cJSON *member, place where, problems *faults) {
    self->flip = cJSON_IsTrue(member) ? SAID_YES : SAID_NO;
    if (!cJSON_IsBool(member))
        problems_add(faults, where, "flip: found %s; expected true or false", json_kind(member));
}

static void read_member(level_settings *self, const char *keys, const cJSON *member, place where,
                        problems *faults) {
    span key = span_of(member->string);
    if (list_position(keys, key) < 0) {
        hint advice = hint_for(member->string, faults);
        hint_offer_list(&advice, keys);
        problems_add(faults, where, "this kind of level has no setting \"%.*s\"; %s", QUOTED(key),
                     hint_text(&advice));
    } else if (span_is(key, "blocking")) {
        read_blocking(self, member, where, faults);
    } else {
        (span_is(key, "flip") ? read_flip : read_measure)(self, member, where, faults);
    }
}

/* Recast counts these in cells, and a tile's border grows with the radius. */
static void check_cell(level_measures *self, place where, problems *faults) {
    if (self->cell == 0) self->cell = MIN(self->radius / 2, self->height / 5);
    if (self->radius > 32 * self->cell || self->height > 100 * self->cell ||
        self->height < 1.5 * self->cell || self->climb >= self->height)
        problems_add(faults, where,
                     "these do not fit: radius may be 32 times cell at most, height from 1.5 to "
                     "100 times cell, and climb less than height");
}

bool level_settings_read(level_settings *self, bool is_mesh, const char *text, const char *path,
                         problems *faults) {
    *self = (level_settings){
        {.scale = 1, .radius = 0.4, .height = 2, .climb = 0.5, .slope = 45}, UNSAID, ""};
    size_t earlier_faults = faults->count;
    const char *keys = is_mesh ? MESH_KEYS : MAP_KEYS;
    cJSON *root = text ? json_parse(text, path, faults) : NULL;
    if (root && !cJSON_IsObject(root))
        problems_add(faults, (place){path, json_line(root)},
                     "found %s; expected an object, such as {\"scale\": 0.01}", json_kind(root));
    for (const cJSON *each = root && cJSON_IsObject(root) ? root->child : NULL; each;
         each = each->next)
        read_member(self, keys, each, (place){path, json_line(each)}, faults);
    cJSON_Delete(root);
    check_cell(&self->measures, (place){path, 0}, faults);
    return faults->count == earlier_faults;
}
