/* An OBJ file, and after a "~", its settings. A small one is baked too. */
#include "common/input/text_file.h"
#include "complaints.h"
#include "level/mesh/part.h"
#include "level/mesh/survey.h"
#include "strolls.h"

enum { CELLS_BAKED = 150 };

extern const struct mesh_part tyd_part;

static bool is_small(const char *text, const level_settings *settings, problems *faults) {
    struct solid solid = {0};
    normals_tally tally = {0, 0};
    bool is_sound = obj_read(text, INPUT_PATH, settings, &solid, &tally, faults) &&
                    solid_index(&solid) && survey_mesh(&solid, tally, settings, INPUT_PATH, faults);
    CHECK(is_sound == (faults->count == 0));
    double width = MAX(solid.high[0] - solid.low[0], solid.high[2] - solid.low[2]);
    solid_free(&solid);
    return is_sound && width <= CELLS_BAKED * settings->measures.cell;
}

static void run(tyd_bytes input) {
    problems faults = complaints_about(input);
    char *text = text_read((text_source){.path = INPUT_PATH, .bytes = input}, &faults),
         *rest = text;
    strsep(&rest, "~");
    level_settings settings;
    if (text && level_settings_read(&settings, true, rest, INPUT_PATH, &faults) &&
        is_small(text, &settings, &faults)) {
        level_source source = {.path = INPUT_PATH,
                               .walls = {&(tyd_wall){2, 2, 2, 5}, input.size % 2}};
        struct level *level = tyd_part.read(&source, &settings, text, &faults);
        CHECK(!level == (faults.count > 0));
        if (level) stroll_about(level, seed_of(input));
    }
    CHECK(!faults.lacked_memory);
    free(text);
}

#define FLOOR "v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 1 2 3 4\n"

static void sow(void) {
    add_seed(LITERAL(FLOOR
                     "v 2 0 1\nv 2 0 5\nv 8 3 5\nv 8 3 1\nvn 0 1 0\nf -4//1 -3/1/1 \\\n-2/1 -1\n"));
    add_seed(LITERAL(
        FLOOR
        "v 3 3 3\nv 3 3 7\nv 7 3 7\nv 7 3 5\nv 5 3 5\nv 5 3 3 # L\nf 5 6 7 8 9 10\nf 1 6 5\n"));
    add_seed(LITERAL(FLOOR "~{\"scale\": 2, \"radius\": 1, \"cell\": 0.5, \"climb\": 1, \"slope\": "
                           "30, \"height\": 3, \"flip\": false}"));
}

const fuzz_target mesh_target = {"mesh", 1024, .sow = sow, .run = run};
