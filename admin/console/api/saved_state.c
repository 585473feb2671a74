/* One persistent actor's saved state: its parts as JSON, and its durable timers. */
#include "api/saved_state.h"

#include <stdio.h>

#include "api/api.h"
#include "api/keys.h"
#include "api/referrals.h"
#include "api/rows.h"
#include "common/error.h"
#include "protobuf/to_json.h"

enum { SENTENCE_SIZE = 200 };

bool read_saved_state(exchange *self, saved_state *state, row_sink parts, row_sink durables) {
    tyd_error absence;
    error_write(&absence, "No persistent actor has the type \"%.80s\" and the key \"%s\".",
                state->type, printable_of(state->key).text);
    return is_read(self, tyd_monitor_saved_state(self->runtime, state, parts, durables),
                   &state->error, absence.message);
}

const char *part_obstacle(const part_row *part) {
    switch (part->kind) {
    case PART_NEWER: return "has a higher saved_version than its module";
    case PART_STRUCT: return "is a struct of store format 1, until its actor is next loaded";
    case PART_UNCLAIMED: return "belongs to a module that is not loaded";
    case PART_MESSAGE: break;
    }
    return part->stamp.text[0] ? NULL : "does not decode";
}

static void put_names(json item, const char *name, const char *const *names, size_t count) {
    json array = json_array(item, name);
    for (size_t i = 0; i < count; i++) json_string(array, NULL, names[i]);
}

/* Returns NULL, or why there is none. A secret field is left out, or it would seem to be empty. */
static const char *put_state(json item, const part_row *row) {
    const char *fault = row->stamp.text[0]
                            ? message_to_json(item, "state", row->descriptor, row->shown)
                            : part_obstacle(row);
    if (fault) json_null(item, "state");
    cJSON *state = cJSON_GetObjectItemCaseSensitive(item.node, "state");
    for (size_t i = 0; i < row->secret_count; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(state, row->secret[i]);
    return fault;
}

static void write_part(void *array, const void *written) {
    static const char *const kinds[] = {[PART_MESSAGE] = "message",
                                        [PART_NEWER] = "newer",
                                        [PART_STRUCT] = "struct",
                                        [PART_UNCLAIMED] = "unclaimed"};
    const part_row *row = written;
    json item = next_item(array);
    json_optional(item, "module", row->module);
    json_string(item, "kind", kinds[row->kind]);
    json_optional(item, "message", row->descriptor ? row->descriptor->name : NULL);
    json_integer(item, "version", row->version);
    json_integer(item, "size_bytes", row->size);
    put_names(item, "lazy", row->lazy, row->lazy_count);
    put_names(item, "secret", row->secret, row->secret_count);
    json_boolean(item, "has_unknown_fields", row->has_unknown);

    const char *obstacle = part_obstacle(row), *fault = put_state(item, row);
    if (!obstacle) obstacle = fault;
    char sentence[SENTENCE_SIZE] = "";
    if (obstacle) snprintf(sentence, sizeof sentence, "It %s.", obstacle);
    json_optional(item, "obstacle", sentence);
    json_optional(item, "stamp", obstacle ? NULL : row->stamp.text);
}

/* Such as "weekly on Monday at 04:00:00 Asia/Tokyo". */
static void put_rule(json item, const tyd_calendar_def *rule) {
    static const char *const days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
    char when[sizeof "monthly on day 4294967295"] = "daily", text[SENTENCE_SIZE] = "";
    if (rule->repeat == TYD_WEEKLY)
        snprintf(when, sizeof when, "weekly on %s", days[rule->day % COUNT_OF(days)]);
    if (rule->repeat == TYD_MONTHLY) snprintf(when, sizeof when, "monthly on day %u", rule->day);
    if (rule->repeat != TYD_ONCE)
        snprintf(text, sizeof text, "%s at %02u:%02u:%02u %s", when, rule->hour, rule->minute,
                 rule->second, rule->time_zone[0] ? rule->time_zone : "UTC");
    json_optional(item, "rule", text);
}

static void put_time(json item, const char *name, tyd_wall_time time) {
    json_optional_integer(item, name, time > 0 && time != TYD_FOREVER ? time / TYD_MS(1) : -1);
}

static void write_durable(void *array, const void *written) {
    const durable_row *row = written;
    json item = next_item(array);
    json_string(item, "name", row->name);
    json_optional(item, "handler", row->handler);
    put_time(item, "due_unix_ms", row->due);
    json_optional_integer(item, "every_ns", row->every ? row->every : -1);
    put_rule(item, &row->calendar);
    json_boolean(item, "catches_up", row->catches_up);
    json_integer(item, "failures", row->failures);
    put_time(item, "next_try_unix_ms", row->retry_at);
}

static void show(exchange *self) {
    char type[SEARCH_SIZE], key[TYD_ACTOR_KEY_MAX];
    ask_text(self, "type", type);
    saved_state state = {type, .key = ask_key(self, "key", key, sizeof key)};
    if (!type[0] || state.key.size == 0) refuse_parameter(self, type[0] ? "key" : "type", "given");
    if (refer_by_key(self, type, state.key)) return;
    json_string(self->body, "type", type);
    put_key(self->body, "key", state.key);
    json parts = json_array(self->body, "parts"), timers = json_array(self->body, "timers");
    if (!read_saved_state(self, &state, (row_sink){write_part, &parts},
                          (row_sink){write_durable, &timers}))
        return;
    put_node(self, self->body, tyd_monitor_node(self->runtime));
    json_id(self->body, "actor", state.actor);
    json_integer(self->body, "size_bytes", state.size);
    json_boolean(self->body, "is_damaged", state.is_damaged);
    put_run(self);
}

void api_saved_state(exchange *self) {
    run_with_deep_stack(self, show);
}
