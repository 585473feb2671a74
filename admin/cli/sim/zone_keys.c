/* Reads a scenario's zone: its size, its periods and its level. */
#include "sim/zone_keys.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "config_file.h"
#include "sim/values.h"
#include "support/must.h"

#define KEYS "half_size|map|walls|sight_margin|linger_ms|heal_threat|attack_ms|chase_ms|wander_ms"

static double zero_as_none(double value) {
    return value == 0 ? (double)TYD_ZERO : value;
}

static tyd_duration read_period(const document *file, const cJSON *member) {
    return TYD_MS(read_number(file, member, 0, 10, TYD_HOURS(1) / TYD_MS(1)));
}

static bool read_wall(const cJSON *entry, tyd_wall *wall) {
    double numbers[4];
    size_t count = 0;
    for (const cJSON *each = cJSON_IsArray(entry) ? entry->child : NULL; each; each = each->next) {
        if (count == 4 || !cJSON_IsNumber(each) || fabs(each->valuedouble) > TYD_LENGTH_MAX)
            return false;
        numbers[count++] = each->valuedouble;
    }
    if (count == 4) *wall = (tyd_wall){numbers[0], numbers[1], numbers[2], numbers[3]};
    return count == 4;
}

static void read_walls(tyd_zone_def *zone, const document *file, const cJSON *list) {
    if (!expect(file, list, cJSON_IsArray(list), "a list, such as [[0, -5, 1, 5]]") ||
        !expect_at_most(file, list, TYD_WALLS_MAX) || zone->walls.items)
        return;
    tyd_wall *walls = must_allocate((size_t)cJSON_GetArraySize(list), sizeof *walls);
    zone->walls.items = walls;
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        if (read_wall(entry, &walls[zone->walls.count])) {
            zone->walls.count++;
            continue;
        }
        COMPLAIN(file, entry,
                 "walls: each is four numbers in a list of its own, [x0, y0, x1, y1], within %.0f "
                 "of 0",
                 TYD_LENGTH_MAX);
        if (cJSON_IsNumber(entry)) return;
    }
}

/* It starts from the scenario's folder, whatever a module "game" of the scenario's has for one. */
static void read_map(tyd_zone_def *zone, const document *file, const cJSON *member) {
    if (!expect(file, member, cJSON_IsString(member) && json_text(member)[0],
                "the path of a Tiled map or an OBJ mesh") ||
        zone->level)
        return;
    char *path = resolve_path(json_text(member), place_of(file, member));
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    zone->level = must_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    if (strlen(zone->level) > TYD_LEVEL_NAME_MAX)
        COMPLAIN(file, member, "map: its path is over %d bytes long", TYD_LEVEL_NAME_MAX);
    free(folder);
    free(path);
}

void zone_keys_read(tyd_zone_def *zone, const document *file, const cJSON *object) {
    if (!expect(file, object, cJSON_IsObject(object), "an object, such as {\"half_size\": 100}"))
        return;
    for (const cJSON *member = object->child; member; member = member->next) {
        if (is_among(member, "half_size")) {
            double half_size = read_length(file, member, 1);
            zone->half_size = half_size > 0 ? half_size : TYD_LENGTH_MAX;
        } else if (is_among(member, "map")) {
            read_map(zone, file, member);
        } else if (is_among(member, "level")) {
            COMPLAIN(file, member, "level: in a scenario, a level's file goes under \"map\"");
        } else if (is_among(member, "walls")) {
            read_walls(zone, file, member);
        } else if (is_among(member, "sight_margin")) {
            zone->sight_margin = zero_as_none(read_length(file, member, 0));
        } else if (is_among(member, "heal_threat")) {
            zone->heal_threat = zero_as_none(read_length(file, member, 0));
        } else if (is_among(member, "linger_ms")) {
            tyd_duration linger = read_ms(file, member, 0);
            zone->linger = linger ? linger : TYD_ZERO;
        } else if (is_among(member, "attack_ms")) {
            zone->attack_period = read_period(file, member);
        } else if (is_among(member, "chase_ms")) {
            zone->chase_period = read_period(file, member);
        } else if (is_among(member, "wander_ms")) {
            zone->wander_period = read_period(file, member);
        } else if (!is_note(member)) {
            refuse_key(file, member, KEYS, " in the zone");
        }
    }
    /* A map's size is not known until it is read. */
    if (zone->level && !cJSON_HasObjectItem(object, "half_size")) zone->half_size = TYD_LENGTH_MAX;
}

void zone_keys_free(tyd_zone_def *zone) {
    free((void *)zone->level);
    free((void *)zone->walls.items);
}
