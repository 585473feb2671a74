/* Meshes: floors, heights, sight, bakes, and exports that have gone wrong. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "game/ground.h"

static struct {
    char *text;
    size_t size;
    FILE *out;
    double x_scale, scale; /* a mirror has -1 for the first */
    bool is_z_up;
} model;

static void begin_model(double scale) {
    model = (__typeof__(model)){.x_scale = scale, .scale = scale};
    model.out = open_memstream(&model.text, &model.size);
}

static const char *end_model(const char *name) {
    fclose(model.out);
    const char *path = put_file(name, "%s", model.text);
    free(model.text);
    return path;
}

static void open_meshes(void) {
    open_world(1, "name\nmark\n");
    begin_model(1);
}

TestSuite(meshes, .init = open_meshes, .fini = close_ground, .timeout = 300);

static void quad(const double corners[4][3]) {
    for (int i = 0; i < 4; i++) {
        const double *at = corners[i];
        fprintf(model.out, "v %f %f %f\n", at[0] * model.x_scale,
                (model.is_z_up ? -at[2] : at[1]) * model.scale,
                at[model.is_z_up ? 1 : 2] * model.scale);
    }
    fputs("f -4 -3 -2 -1\n", model.out);
}

#define QUAD(...) quad((const double[4][3]){__VA_ARGS__})

/* It rises along x. */
static void ramp(tyd_wall area, double from, double to) {
    QUAD({area.x0, from, area.y0}, {area.x0, from, area.y1}, {area.x1, to, area.y1},
         {area.x1, to, area.y0});
}

static void block(tyd_wall area, double bottom, double top) {
    const double xs[] = {area.x0, area.x0, area.x1, area.x1, area.x0};
    const double zs[] = {area.y0, area.y1, area.y1, area.y0, area.y0};
    ramp(area, top, top);
    QUAD({xs[3], bottom, zs[3]}, {xs[2], bottom, zs[2]}, {xs[1], bottom, zs[1]},
         {xs[0], bottom, zs[0]});
    for (int i = 0; i < 4; i++)
        QUAD({xs[i], bottom, zs[i]}, {xs[i + 1], bottom, zs[i + 1]}, {xs[i + 1], top, zs[i + 1]},
             {xs[i], top, zs[i]});
}

static const tyd_wall pillar = {-10, -4, -4, 4};

/* A slab with a tall pillar, and a ramp from x = 0 up to a deck 4 high that the slab goes on under.
 */
static const char *put_yard(const char *name) {
    block((tyd_wall){-20, -10, 20, 10}, -1, 0);
    block(pillar, 0, 5);
    ramp((tyd_wall){0, -3, 8, 3}, 0, 4);
    block((tyd_wall){8, -3, 16, 3}, 3.7, 4);
    return end_model(name);
}

static void expect_height(tyd_actor unit, double height) {
    cr_assert(fabs(height_of(unit) - height) < 0.01, "%g, not %g", height_of(unit), height);
}

static void expect_outside_pillar(tyd_point a, tyd_point b) {
    for (int i = 0; i <= 200; i++) {
        double x = a.x + (b.x - a.x) * i / 200, y = a.y + (b.y - a.y) * i / 200;
        HOLDS(x < pillar.x0 || x > pillar.x1 || y < pillar.y0 || y > pillar.y1);
        HOLDS(fabs(x) < 20 && fabs(y) < 10);
    }
}

Test(meshes, nothing_ends_in_an_obstacle_or_on_it_unasked) {
    tyd_level_info info;
    const char *path = put_yard("yard.obj");
    OK(check_level(path, &info));
    EXPECT(info.regions, 1);
    EXPECT_AT(info.high, 20, 10);
    tyd_actor zone = ZONE(.level = path), unit = WALKER(.zone = zone, .at = {-7, 0});
    for (int i = 0; i < 60; i++) {
        expect_outside_pillar(position_of(unit), position_of(unit));
        HOLDS(height_of(unit) < 4.1);
        tyd_point to = {random_between(-25, 25), random_between(-12, 12)};
        if (i % 3 > 0) walk_to_the_end(unit, to, expect_outside_pillar);
        if (i % 3 == 0) AS(stage.director) OK(tyd_unit_teleport(ctx, unit, to));
    }
    unit = WALKER(.zone = zone, .at = {-7, 0}, .height = 5);
    expect_height(unit, 5);
    walk_to_the_end(unit, (tyd_point){-15, 0}, NULL);
    expect_height(unit, 5);
    HOLDS(position_of(unit).x > pillar.x0);
}

Test(meshes, a_unit_keeps_to_its_floor_and_its_height_follows_the_ground) {
    tyd_actor zone = ZONE(.level = put_yard("yard.obj")),
              unit = WALKER(.zone = zone, .at = {12, 7});
    HOLDS(walk_to_the_end(unit, (tyd_point){12.345, 0}, NULL) < 7.1);
    expect_height(unit, 0);
    EXPECT_AT(position_of(unit), 12.345, 0);

    AS(stage.director) OK(tyd_unit_walk_3d(ctx, unit, (tyd_point){12.345, 0}, 4));
    size_t on_ramp = 0;
    for (int i = 0; i < 400; i++) {
        advance_ms(10);
        tyd_point at = position_of(unit);
        if (height_of(unit) < 0.7 || at.x > 8) continue;
        HOLDS(fabs(at.y) < 3 && fabs(height_of(unit) - at.x / 2) < 0.3);
        on_ramp++;
    }
    HOLDS(on_ramp > 50);
    EXPECT_AT(position_of(unit), 12.345, 0);
    expect_height(unit, 4);
    walk_to_the_end(unit, (tyd_point){14, 1}, NULL);
    expect_height(unit, 4);
    AS(stage.director) OK(tyd_unit_teleport(ctx, unit, (tyd_point){10, 0}));
    expect_height(unit, 4);
    AS(stage.director) OK(tyd_unit_teleport_3d(ctx, unit, (tyd_point){10, 0}, 0));
    expect_height(unit, 0);
    AS(stage.director) {
        OK(tyd_unit_pass_3d(ctx, unit, zone, (tyd_point){11, 0}, 3, TYD_NO_BODY));
        EXPECT(tyd_unit_walk_3d(ctx, unit, (tyd_point){0, 0}, NAN), TYD_INVALID);
    }
    expect_height(unit, 4);
}

static double hill_at(double x, double z) {
    return 30 + 2 * sin(x / 6) * cos(z / 7);
}

/* It is more than one tile wide. */
Test(meshes, each_leg_over_hills_is_straight_in_height) {
    for (int x = 0; x < 70; x += 2) {
        for (int z = 0; z < 16; z += 2)
            QUAD({x, hill_at(x, z), z}, {x, hill_at(x, z + 2), z + 2},
                 {x + 2, hill_at(x + 2, z + 2), z + 2}, {x + 2, hill_at(x + 2, z), z});
    }
    tyd_actor unit = WALKER(.zone = ZONE(.level = end_model("hills.obj")), .at = {2, 3});
    EXPECT_AT(position_of(unit), 2, 3);
    send_walking(unit, (tyd_point){68, 12});
    size_t legs = tyd_unit_path(peek(unit), NULL, 0);
    HOLDS(legs > 5 && legs < 40);
    for (int i = 0; i < 140; i++) {
        advance_ms(50);
        tyd_point at = position_of(unit);
        HOLDS(fabs(height_of(unit) - hill_at(at.x, at.y)) < 0.35);
    }
    EXPECT_AT(position_of(unit), 68, 12);
}

Test(meshes, sight_is_blocked_by_walls_and_floors_but_not_by_gaps_or_kerbs) {
    block((tyd_wall){24, -10, 30, 10}, -1, 0);
    block((tyd_wall){17, 5, 17.5, 10}, 0, 1);
    tyd_actor zone = ZONE(.level = put_yard("yard.obj"), .walls = TYD_WALLS({-16, -9, -16, 9}));
    HOLDS(!has_line(zone, (tyd_point){-12, 0}, (tyd_point){-2, 0}));
    HOLDS(has_line(zone, (tyd_point){10, 8}, (tyd_point){27, 8}));
    HOLDS(!has_line(zone, (tyd_point){-18, 0}, (tyd_point){-14, 0}) && !is_free(zone, -16.1, 0));
    tyd_actor below = UNIT(.zone = zone, .at = {12, 0}, .sight = 20);
    UNIT(.zone = zone, .at = {13, 0}, .height = 4);
    EXPECT(tyd_unit_seen(peek(below), NULL, 0), 0);
    UNIT(.zone = zone, .at = {13, 0});
    EXPECT(tyd_unit_seen(peek(below), NULL, 0), 1);
}

Test(meshes, a_monster_climbs_to_the_floor_above_and_gives_up_at_a_roof) {
    OK(load_table("monsters", "name,hp,wander_radius,chase_range,leash_range\nwolf,100,0,30,40\n"));
    tyd_actor zone = ZONE(.level = put_yard("yard.obj"));
    tyd_actor wolf = UNIT(.zone = zone, .monster = "wolf", .at = {12, 0});
    tyd_actor hero = UNIT(.zone = zone, .at = {12, 0}, .height = 4, .hp = 100000);
    AS(stage.director) OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){10, .source = hero}));
    advance_ms(2000);
    EXPECT(count_events(TYD_MONSTER_HIT), 0);
    advance_ms(15000);
    HOLDS(count_events(TYD_MONSTER_HIT) > 0);
    expect_height(wolf, 4);

    AS(stage.director) OK(tyd_unit_teleport_3d(ctx, hero, (tyd_point){-4.5, 0}, 5));
    world.event_count = 0;
    AS(stage.director) OK(tyd_unit_damage(ctx, wolf, &(tyd_damage){10, .source = hero}));
    advance_ms(20000);
    EXPECT(count_events(TYD_MONSTER_HIT) + count_events(TYD_UNIT_DAMAGED), 0);
    EXPECT_AT(position_of(wolf), 12, 0);
    expect_height(wolf, 0);
}

static tyd_actor rival_at(tyd_actor zone, tyd_point at, double height, int team) {
    return UNIT(.zone = zone, .at = at, .height = height, .hp = 100,
                .stats = TYD_STATS({"team", team * TYD_FIXED(1)}));
}

Test(meshes, an_area_reaches_neither_through_a_floor_nor_up_a_cliff) {
    OK(load_table(TYD_SKILLS_TABLE, "name,for_players,range,radius,area,damage\n"
                                    "rain,yes,9,5,ground,7\nstomp,yes,,2.5,caster,7\n"));
    tyd_actor zone = ZONE(.level = put_yard("yard.obj"));
    tyd_actor caster = rival_at(zone, (tyd_point){12, 4.4}, 0, 1);
    tyd_actor below = rival_at(zone, (tyd_point){12, 0}, 0, 2);
    tyd_actor above = rival_at(zone, (tyd_point){12, 0}, 4, 2);
    AS(stage.director) OK(tyd_skill_use(ctx, caster, &(tyd_skill_def){"rain", .at = {12, 1}}));
    EXPECT(tyd_unit_hp(peek(below)), 93);
    EXPECT(tyd_unit_hp(peek(above)), 100);

    AS(stage.director) {
        OK(tyd_unit_teleport(ctx, above, (tyd_point){12, 2.2}));
        OK(tyd_unit_teleport(ctx, below, (tyd_point){12, 2.2}));
        OK(tyd_unit_teleport(ctx, caster, (tyd_point){12, 4.6}));
    }
    AS(stage.director) {
        HOLDS(tyd_unit_has_line(ctx, tyd_unit_of(ctx, caster), tyd_unit_of(ctx, above)));
        OK(tyd_skill_use(ctx, caster, &(tyd_skill_def){.name = "stomp"}));
    }
    EXPECT(tyd_unit_hp(peek(below)), 86);
    EXPECT(tyd_unit_hp(peek(above)), 100);
}

Test(meshes, a_monster_wanders_on_its_own_side_of_a_pit) {
    OK(load_table("monsters", "name,wander_radius\nwolf,6\n"));
    block((tyd_wall){0, 0, 10, 30}, -1, 0);
    block((tyd_wall){11, 0, 20, 30}, -1, 0);
    block((tyd_wall){10, 27, 11, 30}, -1, 0);
    tyd_actor zone = ZONE(.level = end_model("pit.obj"));
    tyd_actor wolf = UNIT(.zone = zone, .monster = "wolf", .at = {12, 8});
    UNIT(.zone = zone, .at = {19, 29}, .sight = 90);
    advance_ms(120000);
    HOLDS(count_events(TYD_UNIT_MOVED) > 20);
    for (size_t i = 0; i < world.event_count; i++) {
        if (world.events[i].unit.bits == wolf.bits)
            HOLDS(tyd_distance(world.events[i].position, (tyd_point){12, 8}) < 6.01);
    }
}

/* Each search looks at all 400 islands, and then goes straight to the edge of its own. */
Test(meshes, to_find_the_nearest_place_to_a_far_island_takes_from_the_budget) {
    enum { COUNT = 200 };
    for (int x = 0; x < 100; x += 5) {
        for (int z = 0; z < 100; z += 5) ramp((tyd_wall){x, z, x + 4, z + 4}, 0, 0);
    }
    tyd_actor zone = ZONE(.level = end_model("isles.obj")), units[COUNT];
    for (size_t i = 0; i < COUNT; i++) units[i] = WALKER(.zone = zone, .at = {2, 2});
    AS(stage.director) {
        for (size_t i = 0; i < COUNT; i++) OK(tyd_unit_walk(ctx, units[i], (tyd_point){97, 97}));
    }
    EXPECT(tyd_unit_path(peek(units[0]), NULL, 0), 1);
    EXPECT(tyd_unit_path(peek(units[COUNT - 1]), NULL, 0), 0);
    advance_ms(1000);
    tyd_point end = position_of(units[COUNT - 1]);
    HOLDS(end.x > 3 && end.x < 4 && end.y > 3 && end.y < 4);
}

Test(meshes, files_are_read_as_exporters_write_them) {
    end_model("unused.obj");
    tyd_actor zone =
        ZONE(.level = put_file("a.OBJ", "# caf\xe9\r\nmtllib a.mtl\r\no L\r\nv 0 0 0 1 0 0\r\nv\t0 "
                                        "0 1e1\r\n v 4.0 0 10\r\nv 4 0 4 # notch\r\n"
                                        "v 10 0 4\r\nv +10 -0 0\r\nvt 0 0\r\nvn 0 1 0\r\nvn nan "
                                        "nan nan\r\nusemtl a\r\ns off\r\nl 1 2\r\n"
                                        "f 3/1/1 4//1 5/1 \\\r\n 6 1/1/2 2/1/"));
    HOLDS(is_free(zone, 2, 8) && is_free(zone, 8, 2) && !is_free(zone, 5.5, 5.5));
}

Test(meshes, an_export_that_has_gone_wrong_is_named) {
    model.x_scale = -1;
    const char *path = put_yard("mirrored.obj");
    expect_refusal(
        path, "mirrored.obj: the mesh is mirrored, or inside out: most of its floors face down");
    put_file("mirrored.obj.settings", "{\"flip\": true}");
    HOLDS(!is_free(ZONE(.level = path), 7, 3.5));

    begin_model(100);
    expect_refusal(path = put_yard("large.obj"),
                   "large.obj: the mesh is too large: it is 4000 by 2000");
    expect_log("such as centimetres, write {\"scale\": 0.01} in");
    put_file("large.obj.settings", "{\"scale\": 0.01}");
    HOLDS(!is_free(ZONE(.level = path), -7, 0));

    begin_model(0.01);
    expect_refusal(put_yard("small.obj"), "too small to stand on: it is 0.4 by 0.2");
    begin_model(1);
    model.is_z_up = true;
    expect_refusal(put_yard("side.obj"), "the mesh is on its side");

    static const char *const cases[][2] = {
        {"", "the mesh is empty: it has 0 vertices"},
        {"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "the mesh is empty: it has 3 vertices"},
        {"v 0 0 0\nv 0,5 0 0\n", "a.obj:2: found \"0,5\"; a vertex is three numbers, with points"},
        {"v 0 nan 0\n", "found \"nan\""},
        {"v 0 0 0\nf 1 1 2\n",
         "a.obj:2: found \"2\"; expected the number of one of the 1 vertices"},
        {"v 0 0 0\nf 1 1\n", "three corners"},
        {"v 0 0 1e9\nf 1 1 1\n", "too far from the origin"},
        {"surf 0 1 0 1\n", "export polygons"},
        {"v 0 0 0\nv 0 0 9\nv 9 0 0\nvn 0 -1 0\nf 1//1 2//1 3//1\n", "wound against their normals"},
        {"v 0 0 0\nv 0 0 9\nv 9 20 0\nf 1 2 3\n", "the mesh has no floor"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(put_file("a.obj", "%s", cases[i][0]), cases[i][1]);
}

/* Under another name each time, so that it is not in memory. A fresh bake is a new file. */
static bool is_baked_again(void) {
    static char name[64] = "";
    strncat(name, "./", 3);
    char path[200];
    snprintf(path, sizeof path, "%syard.obj", path_of(name));
    struct stat before, after;
    HOLDS(stat(path_of("yard.obj.baked"), &before) == 0);
    HOLDS(!is_free(ZONE(.level = path), -7, 0));
    HOLDS(stat(path_of("yard.obj.baked"), &after) == 0);
    return before.st_ino != after.st_ino;
}

Test(meshes, a_bake_is_kept_until_it_is_outdated_or_torn) {
    const char *path = put_yard("yard.obj"), *baked = path_of("yard.obj.baked");
    OK(check_level(path, NULL));
    HOLDS(!is_baked_again());
    put_file("yard.obj.settings", "{\"radius\": 0.6}");
    HOLDS(is_baked_again() && !is_baked_again());
    HOLDS(truncate(baked, 500) == 0 && is_baked_again());
    FILE *file = fopen(baked, "r+e");
    HOLDS(fseek(file, 300, SEEK_SET) == 0 && fputs("torn", file) >= 0 && fclose(file) == 0);
    HOLDS(is_baked_again());

    HOLDS(remove(baked) == 0);
    ZONE(.level = path_of("./././././yard.obj"));
    HOLDS(access(baked, F_OK) != 0); /* that one is in memory */
    HOLDS(mkdir(baked, 0700) == 0 && !is_baked_again());
    expect_log("warning: can't keep the bake");
}
