/* Sight past its limit, and among many. */
#include <math.h>

#include "game/world.h"

TestSuite(throngs, .fini = close_world);

#define BUFFS "name\nnothing\n"
#define SPEED(n) .stats = TYD_STATS({"speed", TYD_FIXED(n)})

enum { MOST = 260 };

static bool sees(tyd_actor watcher, tyd_actor other) {
    tyd_actor seen[MOST];
    size_t count = tyd_unit_seen(peek(watcher), seen, MOST);
    while (count > 0 && seen[count - 1].bits != other.bits) count--;
    return count > 0;
}

static double draw(unsigned *random, double most) {
    return most * rand_r(random) / RAND_MAX;
}

static struct member {
    tyd_actor id;
    tyd_point at;
    double sight;
    uint64_t party;
    const struct member *target;
    int told[MOST];
} members[MOST];

static size_t index_of(tyd_actor id) {
    size_t i = 0;
    while (members[i].id.bits != id.bits) i++;
    return i;
}

static double rank_of(const struct member *self, const struct member *other) {
    double gap = tyd_distance(self->at, other->at);
    if (other == self || gap > self->sight) return INFINITY;
    return other == self->target || (self->party && other->party == self->party) ? gap - 1e4 : gap;
}

static void hear_sightings(void) {
    for (size_t i = 0; i < world.event_count; i++) {
        const tyd_unit_event *event = &world.events[i];
        if (event->event != TYD_SIGHT_ENTERED && event->event != TYD_SIGHT_LEFT) continue;
        int *told = &members[index_of(event->unit)].told[index_of(event->other)];
        EXPECT(*told, event->event == TYD_SIGHT_LEFT);
        *told = !*told;
    }
    world.event_count = 0;
}

static void expect_best_seen(const struct member *self, size_t count, size_t limit) {
    tyd_actor seen[MOST];
    size_t seen_count = tyd_unit_seen(peek(self->id), seen, MOST), in_sight = 0, told = 0;
    double worst = -INFINITY;
    for (size_t i = 0; i < seen_count; i++) {
        EXPECT(self->told[index_of(seen[i])], 1);
        worst = fmax(worst, rank_of(self, &members[index_of(seen[i])]));
    }
    cr_assert(worst < INFINITY);
    for (size_t i = 0; i < count; i++) {
        in_sight += rank_of(self, &members[i]) < INFINITY;
        told += (size_t)self->told[i];
        cr_assert(self->told[i] || rank_of(self, &members[i]) >= worst);
    }
    EXPECT(seen_count, in_sight < limit ? in_sight : limit);
    EXPECT(told, seen_count);
}

static void expect_search(tyd_ctx *ctx, tyd_actor zone, size_t count, unsigned *random) {
    tyd_point centre = members[rand_r(random) % count].at;
    double radius = draw(random, 2) * draw(random, 2);
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) wanted += tyd_distance(centre, members[i].at) <= radius;
    EXPECT(tyd_zone_units_near(ctx, zone, TYD_PLAYERS, centre, radius, NULL, 0), wanted);
}

/* Most are in a huddle that splits the grid's cells, across the edge of two. */
static tyd_point draw_place(unsigned *random) {
    double width = rand_r(random) % 8 ? 0.7 : 30;
    return (tyd_point){draw(random, width) - width / 4, draw(random, width)};
}

static void stir(tyd_ctx *ctx, size_t count, unsigned *random) {
    struct member *self = &members[rand_r(random) % count];
    int kind = rand_r(random) % 8;
    if (kind == 0) {
        OK(tyd_unit_set_party(ctx, self->id, self->party = (uint64_t)rand_r(random) % 4));
    } else if (kind == 1) {
        self->target = &members[rand_r(random) % count];
        OK(tyd_unit_set_target(ctx, self->id, self->target->id));
    } else {
        self->at = draw_place(random);
        OK((kind == 2 ? tyd_unit_teleport : tyd_unit_walk)(ctx, self->id, self->at));
    }
}

Test(throngs, once_they_stand_each_sees_those_that_matter_and_then_the_nearest) {
    static const struct {
        size_t count, limit;
    } cases[] = {{60, 1}, {90, 7}, {120, 40}, {MOST, 1024}};
    for (unsigned seed = 0; seed < sizeof cases / sizeof *cases; seed++, close_world()) {
        size_t count = cases[seed].count, limit = cases[seed].limit;
        unsigned random = seed;
        open_world(1, BUFFS);
        tyd_actor zone = ZONE(.sight_limit = limit, .sight_margin = TYD_ZERO);
        for (size_t i = 0; i < count; i++) {
            struct member *each = &members[i];
            *each = (struct member){.at = draw_place(&random),
                                    .sight = i % 9 ? 12 : 100.0 * (double)(i % 4)};
            each->id = UNIT(.zone = zone, .at = each->at, .sight = each->sight, SPEED(20));
            hear_sightings();
        }
        for (int round = 0; round < 3; round++) {
            for (int turn = 0; turn < 20; turn++, advance_ms(35))
                AS(stage.director) for (int i = 0; i < 5; i++) stir(ctx, count, &random);
            advance_ms(4000);
            hear_sightings();
            EXPECT(metric("timers"), 0);
            for (size_t i = 0; i < count; i++) expect_best_seen(&members[i], count, limit);
            AS(stage.director)
            for (int i = 0; i < 50; i++) expect_search(ctx, zone, count, &random);
        }
    }
}

Test(throngs, a_newcomer_is_seen_by_all_that_stand_on_its_spot) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.sight_limit = 20), units[60];
    for (size_t i = 0; i < 60; i++) units[i] = UNIT(.zone = zone, .sight = 20);
    advance_ms(1000);
    tyd_actor newcomer = UNIT(.zone = zone, .sight = 20);
    EXPECT(tyd_unit_seen(peek(newcomer), NULL, 0), 20);
    advance_ms(110);
    for (size_t i = 0; i < 60; i++) cr_assert(sees(units[i], newcomer));

    AS(stage.director) OK(tyd_stop(ctx, newcomer));
    cr_assert_not(sees(units[0], newcomer));
    advance_ms(110);
    EXPECT(tyd_unit_seen(peek(units[0]), NULL, 0), 20);
}

Test(throngs, a_monster_and_the_one_that_it_fights_see_each_other_past_those_nearer) {
    open_world(1, BUFFS);
    OK(load_table("monsters", "name,speed,sight_threat,attack_range\narcher,0,0,9\n"));
    tyd_actor zone = ZONE(.sight_limit = 3), hero = UNIT(.zone = zone, .sight = 9);
    for (int i = 0; i < 8; i++) UNIT(.zone = zone, .at = {i % 2 ? 1 : 6, 0});
    tyd_actor archer = UNIT(.zone = zone, .at = {7, 0}, .monster = "archer");
    advance_ms(500);
    cr_assert(!sees(hero, archer) && !sees(archer, hero));
    AS(stage.director) OK(tyd_monster_add_threat(ctx, archer, hero, TYD_FIXED(50)));
    advance_ms(110);
    cr_assert(sees(hero, archer) && sees(archer, hero));
    EXPECT(tyd_unit_target(peek(archer)).bits, hero.bits);
}

Test(throngs, a_party_lasts_through_a_passage) {
    open_world(2, BUFFS);
    tyd_actor town = ZONE(.sight_limit = 2), far = ZONE(.core = 1);
    tyd_actor leader = UNIT(.zone = town, .sight = 9, .party = 7),
              friend = UNIT(.zone = far, .party = 7);
    for (int i = 0; i < 3; i++) UNIT(.zone = town, .at = {1, 0});
    AS(stage.director) OK(tyd_unit_pass(ctx, friend, town, (tyd_point){8, 0}, TYD_NO_BODY));
    advance_ms(200);
    cr_assert(sees(leader, last_event(TYD_UNIT_PASSED)->other));
}

Test(throngs, the_seen_are_listed_in_the_order_that_they_entered) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), watcher = UNIT(.zone = zone, .sight = 9), units[6], seen[6];
    for (size_t i = 0; i < 6; i++) units[i] = UNIT(.zone = zone);
    for (size_t i = 0; i < 2; i++) AS(stage.director) OK(tyd_stop(ctx, units[i]));
    for (size_t room = 1; room <= 4; room++) {
        EXPECT(tyd_unit_seen(peek(watcher), seen, room), 4);
        EXPECT(memcmp(seen, units + 2, room * sizeof *seen), 0);
    }
}

Test(throngs, one_that_walks_at_the_edge_of_a_full_view_does_not_flicker) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.sight_limit = 1), watcher = UNIT(.zone = zone, .sight = 20);
    tyd_actor held = UNIT(.zone = zone, .at = {10, 0});
    tyd_actor pacer = UNIT(.zone = zone, .at = {0, 11}, SPEED(2));
    for (int turn = 0; turn < 6; turn++, advance_ms(900))
        AS(stage.director) OK(tyd_unit_walk(ctx, pacer, (tyd_point){0, turn % 2 ? 12 : 9}));
    cr_assert(sees(watcher, held));
    EXPECT(count_events(TYD_SIGHT_LEFT), 0);
}

Test(throngs, one_from_an_older_zone_of_its_core_is_seen_like_any_other) {
    open_world(1, BUFFS);
    tyd_actor town = ZONE(), cave = ZONE(.walls = TYD_WALLS({-3, -50, -3, 50}));
    tyd_actor hero = UNIT(.zone = town, .sight = 9),
              walker = UNIT(.zone = town, .sight = 9, SPEED(1));
    AS(stage.director) OK(tyd_unit_walk(ctx, walker, (tyd_point){1, 0}));
    advance_ms(1000);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, cave, (tyd_point){0, 0}, TYD_NO_BODY));
    advance_ms(100);
    tyd_actor beside = UNIT(.zone = cave, .at = {2, 0}, .sight = 9),
              behind = UNIT(.zone = cave, .at = {-6, 0}, .sight = 9);
    cr_assert(sees(beside, hero) && sees(hero, beside));
    cr_assert(!sees(behind, hero) && !sees(hero, behind));
}

Test(throngs, a_monster_matters_from_the_look_that_rouses_it_until_it_lets_go) {
    open_world(1, BUFFS);
    OK(load_table("monsters", "name,speed,damage,sight_range,attack_range,sight_threat\n"
                              "archer,0,0,8,9,1000\n"));
    tyd_actor zone = ZONE(.sight_limit = 2), hero = UNIT(.zone = zone, .at = {-50, 0}, .sight = 20);
    for (int i = 0; i < 4; i++) UNIT(.zone = zone, .at = {-2, 0});
    tyd_actor archer = UNIT(.zone = zone, .at = {10, 0}, .monster = "archer");
    for (int x = 0; x <= 3; x += 3, advance_ms(1000))
        AS(stage.director) OK(tyd_unit_teleport(ctx, hero, (tyd_point){x, 0}));
    EXPECT(tyd_unit_target(peek(archer)).bits, hero.bits);
    cr_assert(sees(hero, archer));

    AS(stage.director) OK(tyd_unit_damage(ctx, archer, &(tyd_damage){.amount = 100000}));
    advance_ms(500);
    cr_assert_not(sees(hero, archer));
}

static size_t count_those_that_see(tyd_actor other, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) found += sees(members[i].id, other);
    return found;
}

Test(throngs, those_that_keep_changing_target_take_no_others_turn) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.sight_limit = 3);
    for (size_t i = 0; i < 30; i++) members[i].id = UNIT(.zone = zone, .sight = 9);
    tyd_actor newcomer = UNIT(.zone = zone);
    for (size_t turn = 0; turn < 30; turn++, advance_ms(10)) {
        AS(stage.director)
        for (size_t i = 20; i < 30; i++)
            OK(tyd_unit_set_target(ctx, members[i].id, members[turn % 2].id));
    }
    EXPECT(count_those_that_see(newcomer, 20), 20);
}

/* Lines through a level are dear, so these are more than one step's budget. */
Test(throngs, dear_looks_are_spread_over_steps_however_fast_they_walk) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.walls = TYD_WALLS({0, 50, 1, 50}));
    for (size_t i = 0; i < 120; i++) members[i].id = UNIT(.zone = zone, .sight = 500, SPEED(90));
    advance_ms(500);
    AS(stage.director)
    for (size_t i = 0; i < 120; i++) OK(tyd_unit_walk(ctx, members[i].id, (tyd_point){200, 0}));
    tyd_actor newcomer = UNIT(.zone = zone);
    advance_ms(110);
    cr_assert(count_those_that_see(newcomer, 120) < 100);
    advance_ms(300);
    EXPECT(count_those_that_see(newcomer, 120), 120);
}

Test(throngs, one_goes_on_swapping_until_it_has_the_nearest_and_looks_at_once_after_a_jump) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.sight_limit = 50), watcher = UNIT(.zone = zone, .sight = 20), near[50];
    for (size_t i = 0; i < 50; i++) UNIT(.zone = zone, .at = {9, 0});
    advance_ms(500);
    for (size_t i = 0; i < 50; i++) near[i] = UNIT(.zone = zone, .at = {1, 0});
    advance_ms(500);
    for (size_t i = 0; i < 50; i++) cr_assert(sees(watcher, near[i]));
    AS(stage.director) OK(tyd_unit_teleport(ctx, watcher, (tyd_point){90, 0}));
    EXPECT(tyd_unit_seen(peek(watcher), NULL, 0), 0);
}
