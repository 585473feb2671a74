/* Tiled maps, in the forms that Tiled saves them in. */
#include <stdio.h>

#include "game/ground.h"

static void open_maps(void) {
    open_world(1, "name\nmark\n");
}

TestSuite(maps, .init = open_maps, .fini = close_ground, .timeout = 120);

#define COLLIDES "'properties': [{'name': 'collides', 'type': 'bool', 'value': true}]"
#define SIZE "'width': 4, 'height': 3"
#define XML_MAP "<map orientation='orthogonal' width='4' height='3' tilewidth='16' tileheight='16'>"

/* A map of 4 by 3 tiles of 16 pixels, with ' for ". */
static const char *put_map(const char *name, const char *members) {
    char text[4000];
    snprintf(text, sizeof text,
             "{'orientation': 'orthogonal', " SIZE ",\n'tilewidth': 16, 'tileheight': 16,\n%s}",
             members);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return put_file(name, "%s", text);
}

/* Rows between bars, with '#' where the middle of a square is blocked. */
static void expect_picture(const char *path, tyd_point corner, double pitch, const char *expected) {
    OK(check_level(path, NULL));
    tyd_actor zone = ZONE(.level = path);
    char seen[200] = "";
    for (int i = 0, column = 0, row = 0; expected[i]; i++) {
        double x = corner.x + (column + 0.5) * pitch, y = corner.y + (row + 0.5) * pitch;
        seen[i] = expected[i] == '|' ? '|' : is_free(zone, x, y) ? '.' : '#';
        row += expected[i] == '|';
        column = expected[i] == '|' ? 0 : column + 1;
    }
    cr_assert_str_eq(seen, expected, "%s is %s, not %s", path, seen, expected);
}

static void expect_tiles(const char *members, const char *expected) {
    expect_picture(put_map("a.tmj", members), (tyd_point){0, 0}, 1, expected);
}

#define PATTERN ".#..|.#.#|...."
#define TILES "0,1,0,0, 0,2147483649,0,1, 0,0,0,0"

Test(maps, every_packing_of_tiles_is_read_in_both_formats) {
    static const char *const packings[][2] = {
        {"", "AAAAAAEAAAAAAAAAAAAAAAAAAAABAACAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAA"},
        {"zlib", "eJxjYGBgYGRABUB+AwMWcRAAAA0MAIQ="},
        {"gzip", "H4sIAAAAAAACA2NgYGBgZEAFQH4DAxZxEAAAH3xYETAAAAA="}};
    expect_tiles("'layers': [{'name': 'Collision Layer', " SIZE
                 ", 'visible': false, 'data': [" TILES "]}]",
                 PATTERN);
    for (size_t i = 0; i < 3; i++) {
        char layers[400];
        snprintf(layers, sizeof layers,
                 "'layers': [{'name': 'walls', " SIZE
                 ", 'encoding': 'base64', 'compression': '%s', 'data': '%s'}]",
                 packings[i][0], packings[i][1]);
        expect_tiles(layers, PATTERN);
        expect_picture(put_file("a.tmx",
                                XML_MAP
                                "<layer name='walls' width='4' height='3'><data encoding='base64' "
                                "compression='%s'>\n %s\n</data></layer></map>",
                                packings[i][0], packings[i][1]),
                       (tyd_point){0, 0}, 1, PATTERN);
    }
    expect_picture(
        put_file("a.tmx", "\xef\xbb\xbf<?xml version='1.0'?>\r\n" XML_MAP
                          "<layer name='walls' width='4' height='3'><data encoding='csv'>\r\n" TILES
                          "\r\n</data></layer></map>"),
        (tyd_point){0, 0}, 1, PATTERN);
    expect_picture(put_file("a.tmx",
                            XML_MAP "<layer name='walls' width='2' height='1'><data><tile/><tile "
                                    "gid='1'/></data></layer></map>"),
                   (tyd_point){0, 0}, 1, ".#..|....");
}

Test(maps, tiles_block_by_their_properties_wherever_their_tileset_is) {
    put_file("b.tsj", "{\"tilewidth\": 16, \"tileheight\": 16, \"tiles\": [{\"id\": 0, "
                      "\"properties\": [{\"name\": \"walkable\", \"value\": false}]}]}");
    put_file("c.tsx", "<tileset tilewidth='16' tileheight='16'><tile id='1'><properties><property "
                      "name='Collides' type='bool' value='true'/></properties></tile>"
                      "<tile id='2'><properties><property name='collides' "
                      "value='false'/></properties></tile></tileset>");
    expect_tiles("'tilesets': [{'firstgid': 20, 'source': 'c.tsx'}, {'firstgid': 1, 'tiles': "
                 "[{'id': 1, " COLLIDES "}]}, {'firstgid': 10, 'source': './b.tsj'}],"
                 "'layers': [{'name': 'ground', " SIZE
                 ", 'data': [1,2,1073741826,3, 10,11,20,21, 0,0,0,0]},"
                 "{'name': 'Walls', " SIZE ", 'data': [0,0,0,0, 0,0,0,0, 22,1,0,0]},"
                 "{'name': 'roof', " SIZE ", 'data': [2,2,2,2, 2,2,2,2, 2,2,2,2], 'properties': "
                 "[{'name': 'collides', 'value': false}]}]",
                 ".##.|#..#|.#..");
}

Test(maps, groups_pass_on_their_properties_and_offsets) {
    expect_tiles(
        "'layers': [{'name': 'g', 'offsetx': 16, " COLLIDES
        ", 'layers': [{'name': 'h', 'layers': [{'name': 'x', 'offsety': 16, 'width': 1, 'height': "
        "1, 'data': [5]}]}]},"
        "{'name': 'walls', 'layers': [{'name': 'arches', 'width': 1, 'height': 1, 'data': [5]}]}]",
        "....|.#..|....");
}

Test(maps, an_infinite_one_covers_its_chunks) {
    const char *path =
        put_map("a.tmj", "'infinite': true, 'layers': [{'name': 'walls', 'chunks': ["
                         "{'x': -2, 'y': -1, 'width': 2, 'height': 1, 'data': [1, 0]}, {'x': 0, "
                         "'y': 0, 'width': 2, 'height': 1, 'data': [0, 1]}]}]");
    expect_picture(path, (tyd_point){-3, -1}, 1, "##...#|#...##|######");
    path =
        put_file("a.tmx", XML_MAP
                 "<layer name='walls'><data encoding='csv'>\n<chunk x='-2' y='-1' width='2' "
                 "height='1'>1,0</chunk>\n"
                 "<chunk x='0' y='0' width='2' height='1'>\n0,1\n</chunk>\n</data></layer></map>");
    expect_picture(path, (tyd_point){-3, -1}, 1, "##...#|#...##|######");
}

static void expect_object(const char *object, const char *expected) {
    char layers[600];
    snprintf(layers, sizeof layers, "'layers': [{'name': 'obstacles', 'objects': [{%s}]}]", object);
    expect_picture(put_map("a.tmj", layers), (tyd_point){0, 0}, 0.25, expected);
}

Test(maps, objects_block_each_quarter_of_a_tile_that_they_touch) {
    expect_object("'x': 4, 'y': 5, 'width': 8, 'height': 2", "....|.##.|....");
    expect_object("'x': 8, 'y': 0, 'width': 12, 'height': 4, 'rotation': 90",
                  ".#..|.#..|.#..|....");
    expect_object(
        "'x': 0, 'y': 0, 'polygon': [{'x': 0, 'y': 0}, {'x': 16, 'y': 16}, {'x': 0, 'y': 16}]",
        "#....|##...|###..|####.|.....");
    expect_object("'x': 8, 'y': 2, 'polyline': [{'x': 0, 'y': 0}, {'x': 0, 'y': 4}]",
                  ".##.|.##.|....");
    expect_object("'x': 0, 'y': 0, 'width': 32, 'height': 32, 'ellipse': true",
                  ".######..|########.");
    expect_object("'x': 4, 'y': 8, 'width': 4, 'height': 8, 'gid': 7", ".#.|.#.|...");
    expect_object("'x': 2, 'y': 2, 'point': true", "..|..");
    expect_object("'x': 0, 'y': 0, 'width': 9, 'height': 9, 'properties': {'collides': false}",
                  "..|..");
}

Test(maps, a_tile_s_shapes_follow_its_flips) {
    put_file("s.tsx", "<tileset tilewidth='16' tileheight='16'><tile id='0'><objectgroup><object "
                      "x='0' y='0' width='8' height='4'/></objectgroup></tile></tileset>");
    static const char *const flips[][2] = {{"1", "##..|....|....|...."},
                                           {"2147483649", "..##|....|....|...."},
                                           {"1073741825", "....|....|....|##.."},
                                           {"536870913", "#...|#...|....|...."},
                                           {"2684354561", "...#|...#|....|...."}};
    for (size_t i = 0; i < 5; i++) {
        char members[200];
        snprintf(members, sizeof members,
                 "'tilesets': [{'firstgid': 1, 'source': 's.tsx'}], 'layers': [{'width': 1, "
                 "'height': 1, 'data': [%s]}]",
                 flips[i][0]);
        expect_picture(put_map("a.tmj", members), (tyd_point){0, 0}, 0.25, flips[i][1]);
    }
    put_file("rock.tx", "<template><tileset firstgid='3' source='s.tsx'/><object gid='3' "
                        "width='32' height='16'/></template>");
    expect_picture(
        put_map("a.tmj", "'layers': [{'objects': [{'template': 'rock.tx', 'x': 4, 'y': 20}]}]"),
        (tyd_point){0, 0}, 0.25, "......|.####.|......");
}

Test(maps, an_isometric_one_is_read_by_its_grid) {
    expect_picture(
        put_file("a.tmx",
                 "<map orientation='isometric' width='3' height='2' tilewidth='64' "
                 "tileheight='32'><layer name='walls' offsety='-9' width='3' height='2'>"
                 "<data encoding='csv'>0,0,1,0,0,0</data></layer><objectgroup name='walls'><object "
                 "x='0' y='32' width='32' height='32'/></objectgroup></map>"),
        (tyd_point){0, 0}, 1, "..#|#..");
}

Test(maps, settings_give_its_scale_and_its_blocking_layers) {
    const char *path =
        put_map("a.tmj", "'layers': [{'name': 'Water', " SIZE ", 'data': [" TILES
                         "]}, {'name': 'walls', 'width': 1, 'height': 1, 'data': [1]}]");
    put_file("a.tmj.settings", "{\"scale\": 500, \"blocking\": [\"water\"]}");
    expect_picture(path, (tyd_point){0, 0}, 500, PATTERN);
    put_file("a.tmj.settings", "{\"blocking\": [\"Waters\"]}");
    expect_refusal(path, "names \"Waters\", which is no layer; did you mean \"Water\"?");
    put_file("a.tmj.settings", "{\n\"scal\": 2, \"scale\": 0}");
    expect_refusal(
        path,
        "a.tmj.settings:2: this kind of level has no setting \"scal\"; did you mean \"scale\"?");
    expect_log("scale: found 0; expected a number from");
}

Test(maps, walls_add_to_one_exactly) {
    tyd_actor zone =
        ZONE(.level = put_map("a.tmj", "'layers': []"), .walls = TYD_WALLS({1.3, -9, 1.4, 2.5}));
    HOLDS(is_free(zone, 1.29, 1) && !is_free(zone, 1.31, 1) && is_free(zone, 1.41, 1));
    tyd_actor unit = WALKER(.zone = zone, .at = {0.5, 0.5});
    HOLDS(walk_to_the_end(unit, (tyd_point){2.5, 0.5}, NULL) > 4);
    EXPECT_AT(position_of(unit), 2.5, 0.5);
}

Test(maps, a_new_zone_sees_an_edit_and_an_old_one_keeps_its_level) {
    put_file("t.tsj", "{\"properties\": {\"solid\": true }}");
    const char *path =
        put_map("a.tmj", "'tilesets': [{'firstgid': 1, 'source': 't.tsj'}], 'layers': [{" SIZE
                         ", 'data': [" TILES "]}]");
    tyd_actor before = ZONE(.level = path);
    put_file("t.tsj", "{\"properties\": {\"solid\": false}}");
    HOLDS(is_free(ZONE(.level = path), 1.5, 0.5) && !is_free(before, 1.5, 0.5));
    expect_log("a.tmj: warning: nothing in this map blocks");
}

Test(maps, what_cannot_be_read_is_refused_with_its_place_and_cause) {
    static const char *const cases[][2] = {
        {"'layers': [{'name': 'a', " SIZE ", 'data': [1, 2]}]",
         "a.tmj:3: the layer \"a\": the number of its tiles"},
        {"'layers': [{'name': 'b', 'width': 1, 'height': 1, 'encoding': 'base64', 'compression': "
         "'zlib', 'data': 'eJxjYGBgYGRABUB+AwMWcRAAAA0MAIQ='}]",
         "\"b\": the number of its tiles"},
        {"'layers': [{" SIZE ", 'encoding': 'base64', 'compression': 'zlib', 'data': 'AAAA'}]",
         "are damaged"},
        {"'layers': [{" SIZE ", 'encoding': 'base64', 'compression': 'zstd', 'data': 'AAAA'}]",
         "set Tile Layer Format to CSV"},
        {"'layers': [{" SIZE ", 'encoding': 'base64', 'data': '!'}]", "not Base64"},
        {"'layers': [{'width': 1, 'height': 1, 'data': [-1]}]", "not a whole number"},
        {"'layers': [{'width': 9999, 'height': 9999, 'data': []}]", "of 4194304 tiles at most"},
        {"'layers': [{'name': 'walls', 'objects': [{'x': 'left', 'width': 1}]}]",
         "that is no number"},
        {"'layers': [{'name': 'walls', 'objects': [{'width': 64, 'height': 48}]}]",
         "nowhere to stand"},
        {"'tilesets': [{'firstgid': 1, 'source': 'gone.tsx'}]", "gone.tsx: No such file"},
        {"'tilesets': [{'firstgid': 1, 'tileproperties': {}}]", "in an old format"},
        {"'type': 'tileset'", "name the map that uses it"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(put_map("a.tmj", cases[i][0]), cases[i][1]);
    expect_refusal(put_file("a.tmx", "<map orientation='hexagonal'/>"),
                   "its orientation is neither");
    expect_refusal(put_file("a.tmx", "<map>\n<layer>\n</map>"), "a.tmx:3: this is not sound XML");
    expect_refusal(put_file("a.tmx", "<!DOCTYPE map [<!ENTITY a 'b'>]><map/>"), "no entities");
    expect_refusal(put_file("a.json", "{}"), "not a Tiled map");
    expect_refusal(put_file("a.glb", "glTF"), "export its triangles as Wavefront OBJ");
    expect_refusal(path_of("none.tmj"), "none.tmj: can't read the file: No such file");
}

enum { SIDE = 48 };
static bool is_blocked[SIDE][SIDE];

static void expect_clear(tyd_point a, tyd_point b) {
    int steps = (int)(tyd_distance(a, b) * 50) + 1;
    for (int i = 0; i <= steps; i++)
        HOLDS(!is_blocked[(int)(a.y + (b.y - a.y) * i / steps)]
                         [(int)(a.x + (b.x - a.x) * i / steps)]);
}

/* The fewest steps along rows and columns to each tile, or 0 for none, counting the first as 1. */
static void count_steps(int steps[SIDE][SIDE], int x, int y) {
    int queue[SIDE * SIDE], count = 0;
    steps[y][x] = 1;
    queue[count++] = y * SIDE + x;
    for (int i = 0; i < count; i++) {
        for (int way = 0; way < 4; way++) {
            x = queue[i] % SIDE + (way == 0) - (way == 1);
            y = queue[i] / SIDE + (way == 2) - (way == 3);
            if (x < 0 || y < 0 || x == SIDE || y == SIDE || is_blocked[y][x] || steps[y][x])
                continue;
            steps[y][x] = steps[queue[i] / SIDE][queue[i] % SIDE] + 1;
            queue[count++] = y * SIDE + x;
        }
    }
}

Test(maps, paths_on_random_ones_are_clear_short_and_found_whenever_there_is_one) {
    for (int round = 0; round < 8; round++) {
        char data[2 * SIDE * SIDE + 1] = "";
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
            is_blocked[i / SIDE][i % SIDE] = random_between(0, 1) < 0.03 + 0.05 * round;
            data[2 * i] = is_blocked[i / SIDE][i % SIDE] ? '1' : '0';
            data[2 * i + 1] = ',';
        }
        tyd_actor unit =
            WALKER(.zone = ZONE(.level = put_file(
                                    "a.tmx",
                                    "<map orientation='orthogonal' width='48' height='48' "
                                    "tilewidth='8' tileheight='8'><layer name='walls' width='48' "
                                    "height='48'><data encoding='csv'>%s</data></layer></map>",
                                    data)),
                   .at = {24, 24});
        double walked = 0, stepped = 0;
        for (int i = 0; i < 25; i++) {
            tyd_point from = position_of(unit),
                      to = {random_between(0, SIDE), random_between(0, SIDE)};
            int steps[SIDE][SIDE] = {{0}};
            count_steps(steps, (int)from.x, (int)from.y);
            double length = walk_to_the_end(unit, to, expect_clear);
            tyd_point end = position_of(unit);
            HOLDS((tyd_distance(end, to) < 1e-5) == (steps[(int)to.y][(int)to.x] > 0));
            HOLDS(length <= steps[(int)end.y][(int)end.x] + 1);
            walked += length, stepped += steps[(int)end.y][(int)end.x];
        }
        HOLDS(round > 3 || walked < 0.85 * stepped);
        world.event_count = 0;
    }
}

/* Posts on either side of a corridor in turn make 3,000 corners, and a search with little choice.
 */
Test(maps, a_long_path_is_smoothed_in_slices) {
    enum { LENGTH = 6000 };
    static char tiles[4 * LENGTH];
    for (size_t i = 0; i < sizeof tiles; i += 2) {
        size_t column = i / 2 % LENGTH, row = i / 2 / LENGTH;
        tiles[i] = column % 4 == 1 + 2 * row ? '1' : '0';
        tiles[i + 1] = i + 2 < sizeof tiles ? ',' : '\0';
    }
    tyd_actor zone = ZONE(.level = put_file("posts.tmj",
                                            "{\"orientation\": \"orthogonal\", \"width\": %d, "
                                            "\"height\": 2, \"tilewidth\": 1, \"tileheight\": 1, "
                                            "\"layers\": [{\"name\": \"walls\", \"width\": %d, "
                                            "\"height\": 2, \"data\": [%s]}]}",
                                            LENGTH, LENGTH, tiles));
    tyd_actor unit = WALKER(.zone = zone, .at = {0.5, 0.5});
    tyd_actor next = WALKER(.zone = zone, .at = {0.5, 0.5});
    send_walking(unit, (tyd_point){4000.5, 0.5});
    send_walking(next, (tyd_point){400.5, 0.5});
    int waited = 0;
    for (; tyd_unit_path(peek(unit), NULL, 0) == 0; waited++) advance_ms(1);
    HOLDS(tyd_unit_path(peek(unit), NULL, 0) > 2000 && waited > 1);

    /* It has left no debt for the next to wait out. */
    advance_ms(3);
    HOLDS(tyd_unit_path(peek(next), NULL, 0) > 200);
}
