/* Reads each step with the keys that its verb takes, and sorts them by time. */
#include "sim/steps.h"

#include <stdio.h>

#include "common/input/hint.h"
#include "sim/values.h"
#include "support/must.h"

enum { STEPS_MAX = 1 << 20 };

/* In the order of the enum. A step's target may be called "to" or "unit". */
#define VERBS                                                                               \
    "apply|remove|dispel|damage|heal|revive|leave|stat|threat|taunt|move|walk|explain|use|" \
    "interrupt"

static const struct {
    const char *required;
    const char *optional;
} keys_of[] = {
    [DO_APPLY] = {"buff", "from|stacks|duration_ms|amount"},
    [DO_REMOVE] = {"buff", "from|stacks"},
    [DO_DISPEL] = {"type", "count|from"},
    [DO_DAMAGE] = {"amount", "from"},
    [DO_HEAL] = {"amount", "from"},
    [DO_REVIVE] = {"", "amount"},
    [DO_LEAVE] = {"", ""},
    [DO_STAT] = {"stat", ""},
    [DO_THREAT] = {"from|amount", ""},
    [DO_TAUNT] = {"from|ms", ""},
    [DO_MOVE] = {"at", ""},
    [DO_WALK] = {"at", ""},
    [DO_EXPLAIN] = {"", ""},
    [DO_USE] = {"skill", "on|at"},
    [DO_INTERRUPT] = {"", "from"},
};

static void read_member(const scenario *story, const document *file, const cJSON *member,
                        scenario_step *step) {
    if (is_among(member, "t")) {
        step->at = read_ms(file, member, 0);
    } else if (is_among(member, "from")) {
        step->from = cJSON_IsNull(member) ? (unit_ref){0} : read_unit_id(file, member, story);
    } else if (is_among(member, "to|unit")) {
        step->to = read_unit_id(file, member, story);
    } else if (is_among(member, "on")) {
        step->on = read_unit_id(file, member, story);
    } else if (is_among(member, "every_ms")) {
        step->every = read_ms(file, member, 1);
    } else if (is_among(member, "times")) {
        step->times = read_number(file, member, 0, 1, STEPS_MAX);
    } else if (is_among(member, "buff|skill|type|stat")) {
        step->name = read_name(file, member);
    } else if (is_among(member, "at")) {
        step->point = read_point(file, member, story);
    } else if (is_among(member, "amount") && step->action == DO_THREAT) {
        step->amount = read_number(file, member, 3, -TYD_STAT_LIMIT, TYD_STAT_LIMIT);
    } else if (is_among(member, "amount")) {
        step->amount = read_number(file, member, 0, 0, TYD_AMOUNT_LIMIT);
        if (step->action == DO_APPLY && step->amount == 0) step->amount = TYD_ZERO;
    } else if (is_among(member, "count|stacks")) {
        step->count = read_number(file, member, 0, 1, TYD_BUFFS_MAX * TYD_STACKS_MAX);
    } else if (is_among(member, "duration_ms|ms")) {
        step->duration = read_ms(file, member, 1);
    }
}

static bool read_verb(const document *file, const cJSON *entry, verb *action) {
    const cJSON *member = cJSON_GetObjectItem(entry, "do");
    const char *name = member ? read_name(file, member) : "";
    int position = name ? list_position(VERBS, span_of(name)) : -1;
    hint advice = hint_for(name ? name : "", file->faults);
    if (position < 0) hint_offer_list(&advice, VERBS);
    if (!member) {
        COMPLAIN(file, entry, "this step needs \"do\"; %s", hint_text(&advice));
    } else if (name && position < 0) {
        COMPLAIN(file, member, "do: found \"%s\"; %s", name, hint_text(&advice));
    }
    *action = position < 0 ? DO_LEAVE : (verb)position;
    return position >= 0;
}

static void check_presence(const document *file, const cJSON *entry, const char *required) {
    for (span rest = span_of(required), key; list_next(&rest, &key);) {
        const cJSON *member = entry->child;
        while (member && !span_is(key, member->string)) member = member->next;
        if (!member) COMPLAIN(file, entry, "this step needs \"%.*s\"", QUOTED(key));
    }
    if (!cJSON_HasObjectItem(entry, "t"))
        COMPLAIN(file, entry, "this step needs \"t\", its time in milliseconds");
    if (cJSON_HasObjectItem(entry, "to") == cJSON_HasObjectItem(entry, "unit"))
        COMPLAIN(file, entry, "this step needs a unit's id, under either \"to\" or \"unit\"");
    if (cJSON_HasObjectItem(entry, "every_ms") != cJSON_HasObjectItem(entry, "times"))
        COMPLAIN(file, entry, "a step that repeats needs both \"every_ms\" and \"times\"");
    if (cJSON_HasObjectItem(entry, "on") && cJSON_HasObjectItem(entry, "at"))
        COMPLAIN(file, entry, "a skill is used \"on\" a unit or \"at\" a point, and not both");
}

static void read_step(const scenario *story, const document *file, const cJSON *entry,
                      scenario_step *step) {
    if (!cJSON_IsObject(entry)) {
        COMPLAIN(file, entry, "steps: found %s; expected an object", json_kind(entry));
        return;
    }
    if (!read_verb(file, entry, &step->action)) return;
    char known[100];
    snprintf(known, sizeof known, "t|do|to|unit|%s|%s|every_ms|times",
             keys_of[step->action].required, keys_of[step->action].optional);
    for (const cJSON *member = entry->child; member; member = member->next) {
        if (is_among(member, known)) {
            read_member(story, file, member, step);
        } else if (!is_note(member)) {
            refuse_key(file, member, known, " in this step");
        }
    }
    check_presence(file, entry, keys_of[step->action].required);
    bool needs_monster =
        step->action == DO_THREAT || step->action == DO_TAUNT || step->action == DO_EXPLAIN;
    if (needs_monster && step->to.unit && !step->to.unit->monster)
        COMPLAIN(file, entry, "this step is for a monster, and \"%s\" is a player",
                 step->to.unit->id);
}

static int by_time_then_position(const void *left, const void *right) {
    const scenario_step *a = left, *b = right;
    if (a->at != b->at) return a->at < b->at ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

/* Makes a step of each repeat. */
static void unroll(scenario *story, const document *file) {
    size_t written = story->step_count, total = written;
    for (const scenario_step *each = story->steps; each < story->steps + written; each++) {
        if (each->every == 0 || each->times == 0) continue;
        total += (size_t)each->times - 1;
        if (total <= STEPS_MAX &&
            each->times - 1 <= (TYD_MS(SCENARIO_MS_MAX) - each->at) / each->every)
            continue;
        problems_add(file->faults, (place){file->path, each->line},
                     "times: there may be %d steps in all, within ten years", STEPS_MAX);
        return;
    }
    if (total == written) return;
    story->steps = must_resize(story->steps, total * sizeof *story->steps);
    for (size_t i = 0; i < written; i++) {
        scenario_step repeat = story->steps[i];
        repeat.is_repeat = true;
        for (int64_t left = repeat.every ? repeat.times - 1 : 0; left > 0; left--) {
            repeat.at += repeat.every;
            story->steps[story->step_count++] = repeat;
        }
    }
}

void steps_read(scenario *story, const document *file, const cJSON *steps) {
    if (!expect(file, steps, cJSON_IsArray(steps), "a list") ||
        !expect_at_most(file, steps, STEPS_MAX))
        return;
    story->steps = must_allocate((size_t)cJSON_GetArraySize(steps), sizeof *story->steps);
    for (const cJSON *entry = steps->child; entry; entry = entry->next) {
        scenario_step *step = &story->steps[story->step_count];
        *step = (scenario_step){.position = story->step_count++, .line = json_line(entry)};
        read_step(story, file, entry, step);
    }
    unroll(story, file);
    qsort(story->steps, story->step_count, sizeof *story->steps, by_time_then_position);
}
