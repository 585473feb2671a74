/* Makes a JSON object of each event, and prints that or a sentence made from it. */
#include "sim/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/check.h"
#include "common/input/decimal.h"
#include "common/json_output.h"
#include "support/must.h"

enum { EXPLANATION_SIZE = 2048, ID_WIDTH_MAX = 20 };

/* In a sentence, {key} is that value, and a [part] is left out if its value is missing or 0. */
typedef struct {
    uint16_t event;
    const char *name;
    const char *sentence;
    const char *name_key; /* what these two of the event's fields are called, if they are shown */
    const char *other_key;
    const char *numbers; /* and which of the others are */
} event_form;

static const event_form forms[] = {
    {TYD_BUFF_APPLIED, "buff_applied",
     "gains {buff}[ from {source}][, for {remaining_ms} ms], stacks {stacks}", "buff", "source",
     "stacks|remaining_ms"},
    {TYD_BUFF_RESISTED, "buff_resisted", "resists {buff}[ from {source}]: {reason}", "buff",
     "source", "reason"},
    {TYD_BUFF_TICKED, "buff_tick", "{buff} ticks[ for {amount}]", "buff", "source",
     "amount|stacks"},
    {TYD_BUFF_SHRANK, "buff_shrank", "{buff} is down to {stacks}: {reason}", "buff", "source",
     "stacks|reason"},
    {TYD_BUFF_ENDED, "buff_ended", "loses {buff}: {reason}", "buff", "source", "reason"},
    {TYD_UNIT_DAMAGED, "damaged",
     "loses {amount} hp[ to {source}][, and shields take {absorbed}]; {hp} left", "buff", "source",
     "amount|absorbed|hp"},
    {TYD_UNIT_HEALED, "healed", "gains {amount} hp[ from {source}]; {hp} now", NULL, "source",
     "amount|hp"},
    {TYD_UNIT_DIED, "died", "dies[, killed by {killer}]", NULL, "killer", ""},
    {TYD_UNIT_REVIVED, "revived", "revives with {hp} hp", NULL, NULL, "hp"},
    {TYD_UNIT_MOVED, "moved",
     "is at {x}, {y}[, at height {height}][, going at {speed} to {to_x}, {to_y}]", NULL, NULL,
     "position"},
    {TYD_SIGHT_ENTERED, "enter", "sees {other}", NULL, "other", ""},
    {TYD_SIGHT_LEFT, "leave", "loses sight of {other}", NULL, "other", ""},
    {TYD_MONSTER_STATE, "state", "state: {state}", "state", NULL, "position"},
    {TYD_MONSTER_TARGET, "target", "targets {target}: {reason}", "reason", "target", ""},
    {TYD_MONSTER_HIT, "hit", "hits {target} for {amount}", NULL, "target", "amount"},
    {TYD_MONSTER_CAST, "cast", "casts {buff} on {target}", "buff", "target", ""},
    {TYD_MONSTER_WOKE, "woke", "wakes", NULL, NULL, ""},
    {TYD_MONSTER_SLEPT, "slept", "sleeps", NULL, NULL, ""},
    {TYD_SKILL_BEGAN, "skill_began", "begins {skill}[ on {target}], for {remaining_ms} ms", "skill",
     "target", "remaining_ms"},
    {TYD_SKILL_LANDED, "skill_landed", "uses {skill}[ on {target}], which affects {amount}",
     "skill", "target", "amount"},
    {TYD_SKILL_INTERRUPTED, "skill_interrupted",
     "is interrupted in {skill}[ by {source}]: {reason}", "skill", "source", ""},
    {TYD_SKILL_REFUSED, "skill_refused", "can't use {skill}[ on {target}]: {reason}", "skill",
     "target", ""},
    {TYD_MONSTER_PHASE, "phase", "phase: {phase}", "phase", NULL, ""},
    {TYD_MONSTER_RULE, "rule", "follows rule {rule}, with {hp} hp[: {text}]", NULL, NULL, "hp"},
    {TYD_MONSTER_CALLED, "called", "calls {add}, of the row {monster}", "monster", "add", ""},
    {TYD_MONSTER_DISMISSED, "dismissed", "dismisses {add}", NULL, "add", ""},
};

/* There is room for an add's number if any monster has rules. */
void timeline_open(timeline *self, tyd_ctx *ctx, const scenario *story) {
    self->is_open = true;
    self->shows_heights = scenario_has_mesh(story);
    roll_open(&self->names, story);
    for (size_t i = 0; i < story->unit_count; i++) {
        const scenario_unit *each = &story->units[i];
        const tyd_monster_row *row = tyd_table_find(tyd_table_get(ctx, "monsters"), each->monster);
        size_t width = strlen(each->id) + (row && row->rules[0] ? strlen(".1") : 0);
        self->id_width = MIN(MAX(self->id_width, (int)width), ID_WIDTH_MAX);
    }
}

void timeline_close(timeline *self) {
    self->is_open = false;
    roll_close(&self->names);
}

static void put_unit(const timeline *self, json line, const char *key, tyd_actor actor) {
    json_optional(line, key, actor.bits ? roll_name(&self->names, actor).text : NULL);
}

static json begin_line(const timeline *self, tyd_time at, const char *event, tyd_actor unit) {
    static bool lacks_memory;
    json line = json_begin(&lacks_memory);
    json_signed(line, "t", at / TYD_MS(1));
    json_string(line, "event", event);
    put_unit(self, line, "unit", unit);
    return line;
}

/* The value that the first {key} in a sentence stands for, or NULL. */
static const cJSON *first_value(const cJSON *line, const char *sentence) {
    const char *key = strchr(sentence, '{') + 1;
    const cJSON *value = line->child;
    while (value && !span_is((span){key, strcspn(key, "}")}, value->string)) value = value->next;
    return value && value->valuestring ? value : NULL;
}

static void print_sentence(const cJSON *line, const char *sentence) {
    for (const char *at = sentence; *at; at++) {
        const cJSON *value = *at == '[' || *at == '{' ? first_value(line, at) : NULL;
        if (*at == '[' &&
            (!value || (cJSON_IsRaw(value) && strcmp(value->valuestring, "0") == 0))) {
            at = strchr(at, ']');
        } else if (*at == '{') {
            fputs(value ? value->valuestring : "nobody", stdout);
            at = strchr(at, '}');
        } else if (*at != '[' && *at != ']') {
            putchar(*at);
        }
    }
}

static void end_line(const timeline *self, json line, tyd_time at, const char *sentence) {
    if (self->prints_json) {
        char *text = must_have(json_finish(line));
        fputs(text, stdout);
        cJSON_free(text);
    } else {
        must_have(*line.has_failed ? NULL : line.node);
        printf("%5" PRId64 ".%03d s  %-*s  ", at / TYD_SEC(1), (int)(at / TYD_MS(1) % 1000),
               self->id_width, cJSON_GetObjectItem(line.node, "unit")->valuestring);
        print_sentence(line.node, sentence);
        cJSON_Delete(line.node);
    }
    putchar('\n');
}

static void put_if_shown(json line, const event_form *form, const char *key, int64_t value) {
    if (list_position(form->numbers, span_of(key)) >= 0) json_signed(line, key, value);
}

static void put_length(json line, const char *key, double length) {
    json_digits(line, key, decimal_format(llround(length * 1000)).text);
}

static void put_position(json line, const tyd_unit_event *event) {
    put_length(line, "x", event->position.x);
    put_length(line, "y", event->position.y);
    if (event->event != TYD_UNIT_MOVED) return;
    json_digits(line, "speed", decimal_format(event->amount).text);
    put_length(line, "to_x", event->heading_for.x);
    put_length(line, "to_y", event->heading_for.y);
}

static void put_rule(json line, tyd_ctx *ctx, const tyd_unit_event *event) {
    tyd_rule rule;
    json_signed(line, "rule", event->amount);
    if (tyd_monster_rule(ctx, tyd_unit_of(ctx, event->unit), (size_t)event->amount - 1, &rule) ==
        TYD_OK)
        json_string(line, "text", rule.text);
}

void timeline_event(timeline *self, tyd_ctx *ctx, const tyd_unit_event *event) {
    const event_form *form = forms;
    while (form < forms + COUNT_OF(forms) && form->event != event->event) form++;
    if (form == forms + COUNT_OF(forms)) return;
    if (event->event == TYD_MONSTER_CALLED) roll_add(&self->names, event->unit, event->other);

    json line = begin_line(self, event->time, form->name, event->unit);
    if (event->event == TYD_MONSTER_RULE) put_rule(line, ctx, event);
    if (form->name_key && event->name[0]) json_string(line, form->name_key, event->name);
    if (form->other_key) put_unit(self, line, form->other_key, event->other);
    if (strcmp(form->numbers, "position") == 0) put_position(line, event);
    if (event->event == TYD_UNIT_MOVED && self->shows_heights)
        put_length(line, "height", tyd_unit_height(ctx, tyd_unit_of(ctx, event->unit)));
    put_if_shown(line, form, "amount", event->amount);
    put_if_shown(line, form, "absorbed", event->shield);
    put_if_shown(line, form, "hp", event->hp);
    put_if_shown(line, form, "stacks", event->stacks);
    if (event->remaining != TYD_FOREVER)
        put_if_shown(line, form, "remaining_ms", event->remaining / TYD_MS(1));
    if (event->reason) json_string(line, "reason", tyd_unit_event_reason(event));
    end_line(self, line, event->time, form->sentence);
}

void timeline_stat(const timeline *self, tyd_time at, tyd_actor id, const tyd_unit *unit,
                   const char *stat) {
    json line = begin_line(self, at, "stat", id);
    json_string(line, "stat", stat);
    if (words_match(stat, "hp")) {
        json_signed(line, "value", tyd_unit_hp(unit));
        end_line(self, line, at, "{stat} is {value}");
        return;
    }
    char text[EXPLANATION_SIZE];
    json_digits(line, "value", decimal_format(tyd_unit_stat(unit, stat)).text);
    json_string(line, "explanation", tyd_unit_explain(unit, stat, text, sizeof text));
    end_line(self, line, at, "{stat} is {explanation}");
}

void timeline_threat(const timeline *self, tyd_ctx *ctx, tyd_actor monster) {
    const tyd_unit *unit = tyd_unit_of(ctx, monster);
    json line = begin_line(self, tyd_now(ctx), "threat", monster);
    put_unit(self, line, "target", tyd_monster_target(unit));
    json_string(line, "why", tyd_monster_why(unit));
    if (tyd_monster_phase(unit)) json_string(line, "phase", tyd_monster_phase(unit));
    json table = json_array(line, "table");
    char text[EXPLANATION_SIZE] = "";
    tyd_threat each;
    for (size_t i = 0; tyd_monster_threat(ctx, unit, i, &each) == TYD_OK; i++) {
        json entry = json_object(table, NULL);
        put_unit(self, entry, "foe", each.foe);
        json_digits(entry, "threat", decimal_format(each.amount).text);
        json_digits(entry, "needs", decimal_format(each.needed).text);
        must_have(*entry.has_failed ? NULL : entry.node);
        size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s%s has %s%s%s", used ? "; " : "",
                 entry.node->child->valuestring, decimal_format(each.amount).text,
                 each.needed ? " and needs " : "",
                 each.needed ? decimal_format(each.needed).text : "");
    }
    if (!self->prints_json && text[0]) json_string(line, "words", text);
    end_line(self, line, tyd_now(ctx),
             "targets {target}, since {why}[. {words}][. Its phase is {phase}]");
}

void timeline_rules(const timeline *self, tyd_ctx *ctx, tyd_actor monster) {
    tyd_rule each;
    for (size_t i = 0; tyd_monster_rule(ctx, tyd_unit_of(ctx, monster), i, &each) == TYD_OK; i++) {
        json line = begin_line(self, tyd_now(ctx), "why", monster);
        json_integer(line, "rule", i + 1);
        json_string(line, "text", each.text);
        json_integer(line, "times", each.times);
        if (each.last != TYD_FOREVER) {
            json_signed(line, "last_ms", each.last / TYD_MS(1));
            json_signed(line, "last_hp", each.last_hp);
        }
        json_string(line, "why_not", each.why_not);
        end_line(self, line, tyd_now(ctx),
                 each.times == 0
                     ? "rule {rule}, \"{text}\": never followed; not now, since {why_not}"
                 : each.times == 1 ? "rule {rule}, \"{text}\": followed at {last_ms} ms, with "
                                     "{last_hp} hp; not now, since {why_not}"
                                   : "rule {rule}, \"{text}\": followed {times} times, last at "
                                     "{last_ms} ms; not now, since {why_not}");
    }
}
