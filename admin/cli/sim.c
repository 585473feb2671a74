/* tickyard sim: plays a scenario in virtual time. */
#include <unistd.h>

#include "common/input/text_file.h"
#include "config_read.h"
#include "sim/director.h"
#include "sim/scenario_file.h"

static const flag sim_flags[] = {
    {"--module", "NAME|PATH", "Load a module; repeat for more. Replaces the file's list"},
    {"--seed", "N", "In place of the file's"},
    ENCODING_FLAG,
    {"--format", "FORMAT", "text or json (text on a terminal, and JSON Lines elsewhere)"},
    {0},
};

static int sim(const arguments *given) {
    problems faults = {0};
    const char *path = arguments_at(given, NULL, 0);
    if (!path) {
        report("sim needs a file: tickyard sim SCENARIO.json");
        return EXIT_BAD_INPUT;
    }
    bool prints_json = arguments_want_json(given, !isatty(STDOUT_FILENO), &faults);
    double seed = arguments_number(given, "--seed", SEED_RANGE, -1, &faults);
    char *text = text_read((text_source){.path = path}, &faults);
    cJSON *root = json_parse(text, path, &faults);
    scenario story;
    scenario_read(&story, &(document){path, &faults}, text, root);
    config_take_module_flags(&story.modules, given, &faults);
    if (seed >= 0) story.seed = (uint64_t)seed;

    int status = director_play(&story, prints_json, &faults);
    scenario_free(&story);
    cJSON_Delete(root);
    free(text);
    return status;
}

const command sim_command = {
    .name = "sim",
    .summary = "Play a scenario in virtual time, and print what happens",
    .operands = "SCENARIO.json",
    .operands_max = 1,
    .flags = {sim_flags},
    .run = sim,
};
