/* A scenario's file. If it is sound and names no other file, its first seconds are played. */
#include <stdio.h>

#include "common/input/text_file.h"
#include "common/utf8.h"
#include "complaints.h"
#include "sim/director.h"
#include "sim/scenario_file.h"

#define PLAYED TYD_SEC(2)

static bool stands_alone(const scenario *story) {
    for (size_t i = 0; i < story->table_count; i++) {
        if (!story->tables[i].text.data) return false;
    }
    return story->modules.module_count == 0 && !story->zone.level;
}

static void check_steps(const scenario *story) {
    for (size_t i = 0; i < story->step_count; i++) {
        const scenario_step *step = &story->steps[i];
        CHECK(step->to.unit && step->to.unit->id && step->at >= (i ? step[-1].at : 0));
    }
}

static void check_events(char *lines, tyd_time until) {
    double last = 0;
    for (char *line; (line = strsep(&lines, "\n")) && lines;) {
        cJSON *event = cJSON_ParseWithOpts(line, NULL, true);
        double time = cJSON_GetNumberValue(cJSON_GetObjectItem(event, "t"));
        CHECK(time >= last && time <= (double)until / (double)TYD_MS(1));
        CHECK(cJSON_IsString(cJSON_GetObjectItem(event, "unit")));
        last = time;
        cJSON_Delete(event);
    }
}

static void play(scenario *story, bool prints_json, problems *faults) {
    char *output = NULL;
    size_t size;
    FILE *real = stdout;
    stdout = open_memstream(&output, &size);
    CHECK(stdout);
    story->until = MIN(story->until, PLAYED);
    int status = director_play(story, prints_json, faults);
    CHECK(fclose(stdout) == 0);
    stdout = real;
    CHECK((status == EXIT_SUCCESS) == (faults->count == 0) && utf8_is_valid(output));
    if (prints_json) check_events(output, story->until);
    free(output);
}

static void run(tyd_bytes input) {
    problems faults = complaints_about(input);
    char *text = text_read((text_source){.path = INPUT_PATH, .bytes = input}, &faults);
    cJSON *root = json_parse(text, INPUT_PATH, &faults);
    scenario story;
    bool is_read = scenario_read(&story, &(document){INPUT_PATH, &faults}, text, root);
    CHECK(!faults.lacked_memory && (is_read || faults.count > 0));
    if (faults.count == 0) check_steps(&story);
    if (faults.count == 0 && stands_alone(&story)) play(&story, input.size % 2, &faults);
    scenario_free(&story);
    cJSON_Delete(root);
    free(text);
}

/* In both sizes, as that chooses the format. */
static void add_both(tyd_bytes text) {
    add_seed(text);
    add_seed(tyd_bytes_of(text.data, text.size - 1));
}

#define SEED(...) add_both(LITERAL(#__VA_ARGS__ "\n"))

static void sow(void) {
    /* clang-format off */
    SEED({"until_ms": 4000, "buffs": [{"name": "b", "modifiers": "max_mana+9|mana_regen+1"}],
          "unit_skills": [{"name": "s", "for_players": true, "range": 5, "radius": 2, "cast_ms": 300,
                           "cost": 2, "damage": 30, "interrupts": true}],
          "monsters": [{"name": "m", "buffs": "b", "pack": "p", "phases": "a|z", "rules":
                        "use s | below 80% hp, enter z, call two ms | in z, no adds, lose b, enter a"}],
          "units": [{"id": "h", "stats": {"max_mana": 9}}, {"id": "w", "monster": "m"}],
          "steps": [{"t": 0, "do": "use", "unit": "h", "skill": "s", "on": "w", "every_ms": 1400, "times": 2},
                    {"t": 900, "do": "interrupt", "to": "w.1"}, {"t": 990, "do": "explain", "to": "w"}]});
    SEED({"buffs": [{"name": "p", "duration_ms": 900, "period_ms": 300, "effect": "damage",
                     "amount": 9, "max_stacks": 3, "dispel": "m", "modifiers": "a*1.5"}],
          "units": [{"id": "h", "stats": {"hp": 50, "a": 2.5}}],
          "steps": [{"t": 0, "do": "apply", "buff": "p", "to": "h", "stacks": 3, "amount": 4},
                    {"t": 1, "do": "stat", "stat": "a", "unit": "h"},
                    {"t": 400, "do": "remove", "buff": "p", "to": "h", "stacks": 1},
                    {"t": 700, "do": "dispel", "type": "m", "to": "h", "count": 1}]});
    SEED({"seed": 7, "until_ms": 1900, "monsters": [{"name": "w", "speed": 9, "respawn_ms": 99}],
          "zone": {"half_size": 50, "sight_margin": 0, "linger_ms": 1, "heal_threat": 2,
                   "attack_ms": 50, "chase_ms": 50, "wander_ms": 90},
          "units": [{"id": "h", "at": [3, 0], "sight": 9}, {"id": "w", "monster": "w"}],
          "steps": [{"t": 0, "do": "threat", "from": "h", "to": "w", "amount": 1.5},
                    {"t": 5, "do": "taunt", "from": "h", "to": "w", "ms": 100},
                    {"t": 9, "do": "explain", "unit": "w"},
                    {"t": 900, "do": "damage", "from": "h", "to": "w", "amount": 100}]});
    SEED({"_note": 1, "units": [{"id": 1, "stats": {"speed": 4}}],
          "steps": [{"t": 0, "do": "walk", "unit": 1, "at": [5, -1e2]},
                    {"t": 9, "do": "move", "unit": 1, "at": [0, 0]},
                    {"t": 10, "do": "damage", "to": 1, "amount": 100, "from": null},
                    {"t": 11, "do": "revive", "to": 1, "amount": 1},
                    {"t": 12, "do": "heal", "to": 1, "amount": 5},
                    {"t": 13, "do": "leave", "to": 1}]});
    SEED({"zone": {"half_size": 9, "walls": [[0, -4, 0.5, 9], [3, 1, -2, 1]]}, "monsters": [{"name": "w"}],
          "units": [{"id": "h", "at": [1, 0], "height": 1, "stats": {"speed": 9}}, {"id": "w", "monster": "w"}],
          "steps": [{"t": 0, "do": "damage", "from": "h", "to": "w", "amount": 1},
                    {"t": 9, "do": "walk", "unit": "h", "at": [-1, 5]}]});
    SEED({"modules": ["echo"], "buffs": "buffs.csv"});
    /* clang-format on */
}

const fuzz_target scenario_target = {"scenario", 2048, .sow = sow, .run = run};
