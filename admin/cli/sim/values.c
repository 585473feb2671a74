/* Reads a scenario's numbers, names and references. */
#include "sim/values.h"

#include <inttypes.h>
#include <math.h>

#include "common/input/decimal.h"
#include "common/input/hint.h"

enum { UNITS_SUGGESTED = 1000 };

int64_t read_number(const document *file, const cJSON *member, int places, int64_t min,
                    int64_t max) {
    if (!expect(file, member, cJSON_IsNumber(member), "a number")) return 0;
    int64_t value = 0, unit = places ? TYD_FIXED(1) : 1;
    const char *fault =
        decimal_read(span_of(json_text(member)), (decimal_style){places, true}, &value);
    if (fault) {
        COMPLAIN(file, member, "%.80s: found %s; %s", member->string, json_text(member), fault);
    } else if (value < min || value > max) {
        COMPLAIN(file, member, "%.80s: found %s; expected from %s to %" PRId64, member->string,
                 json_text(member), decimal_format(places ? min : TYD_FIXED(1) * min).text,
                 max / unit);
    } else {
        return value;
    }
    return 0;
}

double read_length(const document *file, const cJSON *member, tyd_fixed min) {
    return (double)read_number(file, member, 3, min, TYD_FIXED(TYD_LENGTH_MAX)) / 1000;
}

tyd_point read_point(const document *file, const cJSON *member, const scenario *story) {
    const cJSON *x = cJSON_IsArray(member) ? member->child : NULL, *y = x ? x->next : NULL;
    bool is_pair = y && !y->next && cJSON_IsNumber(x) && cJSON_IsNumber(y);
    if (!is_pair) {
        COMPLAIN(file, member, "%s: expected two numbers, such as [3, 2]", member->string);
    } else if (fabs(x->valuedouble) <= story->zone.half_size &&
               fabs(y->valuedouble) <= story->zone.half_size) {
        return (tyd_point){x->valuedouble, y->valuedouble};
    } else {
        COMPLAIN(file, member, "%s: [%s, %s] is outside the zone, whose half_size is %.15g",
                 member->string, json_text(x), json_text(y), story->zone.half_size);
    }
    return (tyd_point){0, 0};
}

const char *read_name(const document *file, const cJSON *member) {
    bool is_text = cJSON_IsString(member) || cJSON_IsNumber(member);
    if (!expect(file, member, is_text && json_text(member)[0], "a name in quotes")) return NULL;
    const char *name = json_text(member);
    const char *fault = name_fault((span){name, strlen(name)});
    if (!fault && span_of(name).size != strlen(name)) fault = "it starts or ends with a space";
    if (fault) COMPLAIN(file, member, "%s: found \"%.80s\"; %s", member->string, name, fault);
    return fault ? NULL : name;
}

static unit_ref find_add(const scenario *story, const char *id) {
    char master[TYD_NAME_MAX + 1];
    name_copy(master, id);
    char *dot = strrchr(master, '.');
    int64_t add = 0;
    if (!dot || decimal_read(span_of(dot + 1), (decimal_style){0, true}, &add) || add < 1 ||
        add > UINT32_MAX)
        return (unit_ref){0};
    *dot = '\0';
    uint32_t number = word_index_get(&story->units_by_id, master);
    if (!number || !story->units[number - 1].monster) return (unit_ref){0};
    return (unit_ref){&story->units[number - 1], (uint32_t)add};
}

unit_ref read_unit_id(const document *file, const cJSON *member, const scenario *story) {
    const char *id = read_name(file, member);
    if (!id) return (unit_ref){0};
    uint32_t number = word_index_get(&story->units_by_id, id);
    if (number) return (unit_ref){&story->units[number - 1], 0};
    unit_ref found = find_add(story, id);
    if (found.unit) return found;
    hint advice = hint_for(id, file->faults);
    for (size_t i = 0; i < story->unit_count && i < UNITS_SUGGESTED && !advice.is_unread; i++) {
        if (story->units[i].id) hint_offer(&advice, story->units[i].id);
    }
    COMPLAIN(file, member, "%s: no unit has the id \"%s\"; %s", member->string, id,
             story->unit_count ? hint_text(&advice) : "list it under \"units\"");
    return (unit_ref){0};
}

bool is_note(const cJSON *member) {
    const char *key = member->string;
    return (key[0] && strchr("#_$/", key[0])) || is_among(member, "comment|note|notes");
}
