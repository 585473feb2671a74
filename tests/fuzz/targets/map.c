/* A Tiled map. After a "~" comes the text of any tileset or template that it names, and after
 * another, its settings. */
#include "level/tiled/map.h"

#include "common/input/text_file.h"
#include "complaints.h"
#include "level/flat/build.h"
#include "strolls.h"

/* Larger ones take too long to be worth it. */
enum { TILES_MAX = 20000 };

static const char *linked;

char *__wrap_file_notes_read(file_notes *self, wanted_file wanted, problems *faults);
struct flat *__wrap_flat_create(box bounds, uint32_t columns, uint32_t rows, wall_list walls,
                                place where, problems *faults);
struct flat *__real_flat_create(box bounds, uint32_t columns, uint32_t rows, wall_list walls,
                                place where, problems *faults);

char *__wrap_file_notes_read(file_notes *self, wanted_file wanted, problems *faults) {
    CHECK(linked);
    return strdup(linked);
}

struct flat *__wrap_flat_create(box bounds, uint32_t columns, uint32_t rows, wall_list walls,
                                place where, problems *faults) {
    if ((size_t)columns * rows <= TILES_MAX)
        return __real_flat_create(bounds, columns, rows, walls, where, faults);
    problems_add(faults, where, "it is too large to fuzz");
    return NULL;
}

static void run(tyd_bytes input) {
    problems faults = {.sink = problems_ignore};
    char *text = text_read((text_source){.path = INPUT_PATH, .bytes = input}, &faults),
         *rest = text;
    if (!text) return;
    strsep(&rest, "~");
    linked = rest ? strsep(&rest, "~") : "";
    if (!strstr(text, "source") && !strstr(text, "template") && !strchr(text, '\\') &&
        !strchr(text, '&'))
        faults = complaints_about(input); /* or else a problem may be another file's */
    level_settings settings;
    level_source source = {.path = INPUT_PATH,
                           .walls = {&(tyd_wall){0.3, 0.7, 1.5, 0.7}, input.size % 2}};
    struct level *level = level_settings_read(&settings, false, rest, INPUT_PATH, &faults)
                              ? tiled_read(&source, &settings, text, NULL, &faults)
                              : NULL;
    CHECK(!faults.lacked_memory && !level == (faults.count > 0));
    if (level) stroll_about(level, seed_of(input));
    free(text);
    linked = NULL;
}

#define SEED(...) add_seed(LITERAL(#__VA_ARGS__))
#define XML_MAP "<map orientation='orthogonal' width='4' height='3' tilewidth='8' tileheight='8'>"

static void sow(void) {
    /* clang-format off */
    SEED({"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 8, "tileheight": 6,
          "tilesets": [{"firstgid": 1, "source": "a"}],
          "layers": [{"name": "g", "offsetx": 3, "layers": [{"width": 3, "height": 2, "data": [0, 2, 536870913, 0, 0, 0]}]}]}
         ~ {"tilewidth": 8, "tileheight": 9, "tileoffset": {"x": 1}, "tiles": [
            {"id": 0, "objectgroup": {"objects": [{"x": 1, "width": 4, "height": 3, "ellipse": true}]}},
            {"id": 1, "properties": [{"name": "collides", "value": true}, {"name": "see_through"}]}]}
         ~ {"scale": 2, "blocking": ["g"]});
    SEED({"orientation": "isometric", "width": 4, "height": 3, "tilewidth": 8, "tileheight": 4,
          "layers": [{"name": "walls", "encoding": "base64", "compression": "zlib", "chunks": [
            {"x": -2, "y": 0, "width": 2, "height": 1, "data": "eJxjZGBgYABiAAAQAAI="}]},
            {"class": "collision", "objects": [{"x": 1, "y": 1, "rotation": 30, "polyline": [{"x": 0, "y": 0}, {"x": 2, "y": 1}]}]}]});
    /* clang-format on */
    add_seed(LITERAL(
        XML_MAP
        "<layer name='walls' width='2' height='2'><data encoding='csv'>0,1,\n1,0</data></layer>"
        "<objectgroup name='solid'><object x='9' y='9'><polygon points='0,0 9,2 "
        "3,9'/></object></objectgroup></map>"));
    add_seed(LITERAL(
        XML_MAP "<tileset firstgid='1' objectalignment='top'><tile id='0'><image width='5' "
                "height='5'/><properties><property name='walkable' "
                "value='0'/></properties></tile></tileset>"
                "<group><layer width='2' height='1'><data><tile gid='1'/><tile/></data></layer>"
                "<objectgroup><object template='t' x='20' y='20'/><object gid='1' x='9' "
                "y='9'/></objectgroup></group></map>"
                "~<template><tileset firstgid='1' source='s'/><object gid='1' width='4' "
                "height='4'/></template>"));
}

const fuzz_target map_target = {"map", 2048, .sow = sow, .run = run};
