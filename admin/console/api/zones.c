/* Zones and their maps, from what zones show: the console does not link the gameplay library. */
#include "api/api.h"
#include "api/referrals.h"
#include "api/rows.h"

enum { DEFAULT_UNITS = 2000, UNITS_MAX = 10000, UNIT_ROOM = 160 };
enum { OUTLINES_MAX = 20000, OUTLINE_ROOM = 192, PATH_MAX_POINTS = 512, POINT_ROOM = 48 };

/* Those of these names, which end with NULL. */
static void put_fields(json object, const shown_row *row, const char *const *names) {
    for (; *names; names++) {
        for (const tyd_field *each = row->fields; each && each < row->fields + row->count; each++) {
            if (strcmp(each->name, *names) != 0) continue;
            switch (each->kind) {
            case TYD_FIELD_TEXT: json_string(object, *names, each->text); break;
            case TYD_FIELD_NUMBER: json_number(object, *names, each->number); break;
            case TYD_FIELD_FLAG: json_boolean(object, *names, each->flag); break;
            case TYD_FIELD_ACTOR:
            case TYD_FIELD_CLIENT:
            case TYD_FIELD_ID: json_id(object, *names, each->id); break;
            }
        }
    }
}

/* Into an array, or else as its parent's `zone`. */
static void write_zone(void *rows, const void *written) {
    const named_rows *parent = rows;
    const summary_row *row = written;
    json item = json_object(parent->array, "zone");
    json_id(item, "id", row->head.id);
    put_place(parent->exchange, item, row->head.id);
    json_optional(item, "name", row->name);
    json_optional(item, "display_name", row->display_name);
    put_fields(item, &row->shown,
               (const char *const[]){"half_size", "players", "monsters", "awake", NULL});
}

void api_zones(exchange *self) {
    if (refer_by_parameter(self)) return;
    named_rows zones = {self, json_array(self->body, "zones")};
    row_list list = ask_list(self, (row_sink){write_zone, &zones});
    if (!self->is_refused)
        put_list(self, &list, tyd_monitor_summaries(self->runtime, "game", "zone", 0, &list));
}

static void write_unit(void *array, const void *written) {
    const shown_row *row = written;
    if (strcmp(row->module, "game") == 0)
        put_fields(next_item(array), row,
                   (const char *const[]){"id", "x", "y", "kind", "is_awake", "state", NULL});
}

static void write_point(void *array, const void *written) {
    const shown_row *row = written;
    if (strcmp(row->module, "game") == 0)
        put_fields(next_item(array), row, (const char *const[]){"x", "y", NULL});
}

/* It is empty if the unit has gone. */
static void put_path(exchange *self, uint64_t unit) {
    json points = json_array(self->body, "path");
    view_request path = {"path", PATH_MAX_POINTS, .room = (size_t)PATH_MAX_POINTS * POINT_ROOM};
    if (unit) tyd_monitor_inspect(self->runtime, unit, &path, (row_sink){write_point, &points});
}

static tyd_status put_subject(exchange *self) {
    named_rows zone = {self, self->body};
    row_list one = {id_core(self->subject.id), 1, .rows = {write_zone, &zone}};
    TYD_TRY(tyd_monitor_summaries(self->runtime, "game", "zone", self->subject.id, &one));
    return status_of_one(&one);
}

void api_zone(exchange *self) {
    size_t limit = ask_limit(self, DEFAULT_UNITS, UNITS_MAX);
    uint64_t unit = ask_number(self, "unit", 0);
    if (refer_by_id(self, self->subject.id)) return;
    tyd_status status = put_subject(self);
    json units = json_array(self->body, "units");
    view_request map = {"map", limit, .room = limit * UNIT_ROOM};
    if (status == TYD_OK)
        status = tyd_monitor_inspect(self->runtime, self->subject.id, &map,
                                     (row_sink){write_unit, &units});
    if (!is_answered(self, status, "No zone has that id now.")) return;
    put_run(self);
    json_boolean(self->body, "is_partial", map.is_partial);
    put_path(self, unit);
}

typedef struct {
    json body;
    json outlines;
    bool has_level;
} level_rows;

static void write_level(void *context, const void *written) {
    level_rows *self = context;
    const shown_row *row = written;
    if (strcmp(row->module, "game") != 0) return;
    if (!self->has_level) {
        put_fields(json_object(self->body, "level"), row,
                   (const char *const[]){"kind", "summary", "x0", "y0", "x1", "y1", NULL});
        self->has_level = true;
        return;
    }
    json item = next_item(&self->outlines), points = json_array(item, "points");
    put_fields(item, row, (const char *const[]){"height", "is_see_through", NULL});
    for (const tyd_field *each = row->fields; each < row->fields + row->count; each++) {
        if (!strcmp(each->name, "x") || !strcmp(each->name, "y"))
            json_number(points, NULL, each->number);
    }
}

void api_zone_level(exchange *self) {
    if (refer_by_id(self, self->subject.id)) return;
    tyd_status status = put_subject(self);
    level_rows rows = {self->body, .outlines = json_array(self->body, "outlines")};
    view_request level = {"level", 1 + OUTLINES_MAX, .room = (size_t)OUTLINES_MAX * OUTLINE_ROOM};
    if (status == TYD_OK)
        status = tyd_monitor_inspect(self->runtime, self->subject.id, &level,
                                     (row_sink){write_level, &rows});
    if (!is_answered(self, status, "No zone has that id now.")) return;
    if (!rows.has_level) json_null(self->body, "level");
    json_boolean(self->body, "is_partial", level.is_partial);
}
