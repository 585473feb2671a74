/* What a bound client is told, and when. */
#include <math.h>
#include <stdlib.h>

#include "game/viewer.h"

TestSuite(views, .fini = viewers_close);

#define BUFFS "name,duration_ms,tags\nsecret,,hidden\nglow,60000,\n"
#define SPEED(n) .stats = TYD_STATS({"speed", TYD_FIXED(n)})

static viewer *bound_to(tyd_actor unit) {
    viewer *self = viewer_connect();
    bind_viewer(self, unit);
    watch_for_ms(60);
    return self;
}

static void expect_whole(const viewer *self, tyd_actor unit) {
    AS(stage.director) expect_mirrored(ctx, self, unit, NULL);
}

static void show(tyd_actor unit, char *name, int64_t gold) {
    Looks looks = LOOKS__INIT;
    looks.name = name;
    looks.gold = gold;
    AS(stage.director) OK(looks_show(ctx, unit, &looks));
}

Test(views, a_client_is_told_of_those_in_sight_and_then_nothing_runs) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(),
              hero = UNIT(.zone = zone, .sight = 10, .stats = TYD_STATS({"mana", 5}, {"_luck", 7}));
    tyd_actor near = UNIT(.zone = zone, .at = {5, 0}, SPEED(10)),
              far = UNIT(.zone = zone, .at = {50, 0});
    apply(near, "secret", NOBODY);
    viewer *client = bound_to(hero);
    expect_whole(client, hero);
    cr_assert(details_of(client, near) && !details_of(client, far));
    EXPECT(tyd_unit_client(peek(hero)).bits, client->id.bits);

    AS(stage.director) OK(tyd_unit_walk(ctx, near, (tyd_point){30, 0}));
    watch_for_ms(400);
    expect_whole(client, hero);
    EXPECT(details_of(client, near)->records, 2);
    watch_for_ms(3000);
    cr_assert_null(details_of(client, near));
    size_t bytes = client->bytes;
    watch_for_ms(5000);
    EXPECT(client->bytes, bytes);
    EXPECT(metric("timers"), 0);
}

Test(views, only_the_fields_that_change_are_sent_and_some_to_the_owner_alone) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), ann = UNIT(.zone = zone, .sight = 9),
              bob = UNIT(.zone = zone, .sight = 9);
    show(ann, "Ann", 5);
    viewer *own = bound_to(ann), *other = bound_to(bob);
    EXPECT(looks_of(own, ann)->gold, 5);
    EXPECT(looks_of(other, ann)->gold, 0);
    cr_assert_str_eq(looks_of(other, ann)->name, "Ann");
    watch_for_ms(2000);

    size_t bytes = other->bytes;
    show(ann, "Ann", 6);
    watch_for_ms(2000);
    EXPECT(looks_of(own, ann)->gold, 6);
    EXPECT(own->field_parts, 3);
    EXPECT(other->bytes, bytes);
    show(ann, "", 6);
    watch_for_ms(100);
    cr_assert_str_eq(looks_of(other, ann)->name, "");
}

Test(views, fields_past_their_limit_or_of_another_type_are_refused_whole) {
    open_world(1, BUFFS);
    tyd_actor hero = UNIT(.zone = ZONE());
    viewer *client = bound_to(hero);
    static uint8_t picture[TYD_FIELDS_SIZE_MAX];
    Banner banner = BANNER__INIT;
    banner.picture = (ProtobufCBinaryData){sizeof picture, picture};
    AS(stage.director) {
        EXPECT(banner_show(ctx, hero, &banner), TYD_LIMIT);
        EXPECT(tyd_unit_show(ctx, hero, &looks_schema_methods[0], &banner), TYD_INVALID);
        EXPECT(tyd_unit_show_encoded(ctx, hero, &looks_schema_methods[0], tyd_text("\n\x7f")),
               TYD_INVALID);
        banner.picture.len -= 10;
        OK(banner_show(ctx, hero, &banner));
    }
    show(hero, "Al", 0);
    show(hero, "Bo the very long", 1);
    watch_for_ms(2000);
    cr_assert_str_eq(looks_of(client, hero)->name, "Al");
    EXPECT(looks_of(client, hero)->gold, 0);
    expect_log("limit");
}

Test(views, a_blow_that_kills_is_told_though_the_unit_is_stopped_at_once) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), hero = UNIT(.zone = zone, .sight = 9), rat = UNIT(.zone = zone);
    viewer *client = bound_to(hero);
    AS(stage.director) OK(tyd_unit_damage(ctx, rat, &(tyd_damage){30, .source = hero}));
    watch_for_ms(200);
    EXPECT(client->hp_change, -30);
    AS(stage.director) OK(tyd_unit_damage(ctx, rat, &(tyd_damage){500, .source = hero}));
    AS(stage.director) OK(tyd_stop(ctx, rat));
    watch_for_ms(200);
    EXPECT(client->hp_change, -100);
    expect_whole(client, hero);
}

Test(views, no_blow_or_cast_names_a_hidden_buff) {
    open_world(1, "name,duration_ms,period_ms,effect,amount,tags\n"
                  "curse,1000,400,damage,1,hidden\nburn,1000,400,damage,1,\n");
    OK(load_table("monsters", "name,brain,sight_threat\nwitch,hexer,100\n"));
    tyd_actor zone = ZONE(), hero = UNIT(.zone = zone, .sight = 9);
    viewer *client = bound_to(hero);
    apply(hero, "curse", NOBODY);
    apply(hero, "burn", NOBODY);
    watch_for_ms(1100);
    EXPECT(client->hp_change, -4);
    EXPECT(client->named_blows, 2);

    UNIT(.zone = zone, .at = {1, 0}, .monster = "witch");
    watch_for_ms(1000);
    cr_assert(count_events(TYD_MONSTER_CAST) > 0);
    EXPECT(client->skills, 0);
}

enum { THRONG = 200 };
static tyd_actor throng[THRONG];

/* In a row, from the nearest. */
static tyd_actor gather(uint64_t view_bytes) {
    open_world_within(&(tyd_limits){.idle_timeout = TYD_FOREVER}, 1, BUFFS);
    tyd_actor zone = ZONE(.view_bytes = view_bytes);
    for (size_t i = 0; i < THRONG; i++)
        throng[i] = UNIT(.zone = zone, .at = {1 + (double)i / 4, 0}, SPEED(0.1));
    return UNIT(.zone = zone, .sight = 80);
}

static void jostle_for_ms(int64_t ms) {
    for (int turn = 0; ms > 0; ms -= 100, turn++, watch_for_ms(100)) {
        AS(stage.director)
        for (size_t i = 0; i < THRONG; i++)
            OK(tyd_unit_walk(ctx, throng[i], (tyd_point){1 + (double)i / 4, turn % 2 ? 3 : -3}));
    }
}

Test(views, the_budget_holds_and_the_nearest_come_first_but_none_starves) {
    tyd_actor hero = gather(4096);
    viewer *client = bound_to(hero);
    cr_assert(details_of(client, throng[20]) && !details_of(client, throng[60]));
    jostle_for_ms(10000);
    cr_assert(client->bytes > 35000 && client->bytes < 4096 * 10.4, "%zu", client->bytes);
    size_t nearest = details_of(client, throng[0])->records,
           furthest = details_of(client, throng[THRONG - 1])->records;
    cr_assert(furthest >= 2 && nearest > 10 * furthest, "%zu and %zu", nearest, furthest);
    watch_for_ms(2000);
    expect_whole(client, hero);
}

Test(views, a_slow_client_gets_fresh_state_and_no_long_queue) {
    tyd_actor hero = gather(0);
    viewer *client = bound_to(hero);
    client->bytes_a_second = 2000; /* a twentieth of what changes */
    jostle_for_ms(25000);
    size_t bytes = client->bytes;
    for (int second = 0; second < 10; second++, jostle_for_ms(1000))
        cr_assert(client->queued_bytes < 2000, "%zu bytes wait", client->queued_bytes);
    cr_assert(client->bytes - bytes > 14000, "%zu", client->bytes - bytes);

    client->bytes_a_second = 0;
    jostle_for_ms(8000);
    bytes = client->bytes;
    jostle_for_ms(1000);
    cr_assert(client->bytes - bytes > 30000, "%zu", client->bytes - bytes);
}

Test(views, a_client_whose_link_grows_longer_but_no_narrower_gets_its_rate_back) {
    tyd_actor hero = gather(8192);
    viewer *client = bound_to(hero);
    watch_for_ms(1000);
    client->delay_ms = 320;
    jostle_for_ms(9000);
    size_t bytes = client->bytes;
    jostle_for_ms(1000);
    cr_assert(client->bytes - bytes > 7000, "%zu", client->bytes - bytes);
}

Test(views, an_own_unit_that_could_take_the_whole_budget_starves_no_other) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.view_bytes = 1024), hero = UNIT(.zone = zone, .sight = 9), rat = {0};
    viewer *client = bound_to(hero);
    char name[100] = "";
    for (int turn = 0; turn < 100; turn++, watch_for_ms(50)) {
        show(hero, memset(name, 'a' + turn % 2, sizeof name - 1), 0);
        if (turn == 60) rat = UNIT(.zone = zone);
    }
    cr_assert_not_null(details_of(client, rat));
    cr_assert(client->bytes < 1024 * 5.6, "%zu", client->bytes);
    EXPECT(metric("module_game_view_bytes"), client->bytes);
}

Test(views, a_silent_client_is_sent_next_to_nothing_and_is_right_once_it_is_back) {
    tyd_actor hero = gather(0);
    viewer *client = bound_to(hero);
    for (int64_t silence = 3000; silence < 200000; silence *= 30) {
        client->is_down = true;
        jostle_for_ms(1200);
        size_t bytes = client->bytes;
        AS(stage.director) OK(tyd_unit_damage(ctx, throng[0], &(tyd_damage){.amount = 1}));
        watch_for_ms(silence);
        cr_assert(client->bytes - bytes < 100);
        client->is_down = false;
        watch_for_ms(4000);
        expect_whole(client, hero);
        EXPECT(client->hp_change, 0); /* the blow is no news by now */
    }
}

Test(views, it_follows_its_unit_through_passages_and_ends_with_it) {
    open_world(2, BUFFS);
    tyd_actor zones[] = {ZONE(), ZONE(.core = 1), ZONE()}, hero = UNIT(.sight = 9);
    for (size_t i = 0; i < 3; i++) UNIT(.zone = zones[i]);
    show(hero, "Ann", 5);
    viewer *client = bound_to(hero);
    cr_assert(client->bytes < 10 && client->mirror.used == 0);
    for (size_t i = 0; i < 4; i++) {
        AS(stage.director)
        OK(tyd_unit_pass(ctx, hero, zones[i % 3], (tyd_point){1, 1}, TYD_NO_BODY));
        watch_for_ms(100);
        EXPECT(client->mirror.zone, zones[i % 3].bits);
        EXPECT(client->mirror.used, 2);
        EXPECT(looks_of(client, last_event(TYD_UNIT_PASSED)->other)->gold, 5);
        watch_for_ms(1500);
        EXPECT(metric("timers"), 0); /* so its answers have come */
    }
    EXPECT(metric("module_game_view_restarts"), 0);
    AS(stage.director) OK(tyd_stop(ctx, zones[0]));
    watch_for_ms(10);
    EXPECT(client->mirror.used, 0);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, zones[1], (tyd_point){1, 1}, TYD_NO_BODY));
    watch_for_ms(100);
    EXPECT(client->mirror.used, 2);
    AS(stage.director) OK(tyd_stop(ctx, hero));
    watch_for_ms(10);
    EXPECT(client->mirror.used + metric("handler_errors"), 0);
}

Test(views, a_field_from_an_older_zone_is_sent_once) {
    open_world(1, BUFFS);
    tyd_actor young = ZONE(), hero = UNIT(.zone = ZONE(), SPEED(1));
    viewer *client = bound_to(hero);
    watch_for_ms(400);
    show(hero, "Ann", 0);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, young, (tyd_point){0, 0}, TYD_NO_BODY));
    watch_for_ms(100);
    AS(stage.director) OK(tyd_unit_walk(ctx, hero, (tyd_point){1, 0}));
    watch_for_ms(100);
    EXPECT(client->field_parts, 1);
}

Test(views, more_last_words_than_a_frame_holds_start_it_afresh) {
    tyd_actor hero = gather(0);
    viewer *client = bound_to(hero);
    watch_for_ms(500);
    Banner banner = BANNER__INIT;
    banner.picture = (ProtobufCBinaryData){600, (uint8_t[600]){0}};
    AS(stage.director) for (size_t i = 0; i < THRONG; i++) OK(banner_show(ctx, throng[i], &banner));
    size_t bytes = client->bytes;
    AS(stage.director) for (size_t i = 0; i < THRONG; i++) OK(tyd_stop(ctx, throng[i]));
    watch_for_ms(200);
    expect_whole(client, hero);
    cr_assert(client->bytes - bytes < 1000);
}

Test(views, it_goes_on_after_a_passage_that_the_heir_refuses) {
    open_world(2, BUFFS);
    tyd_actor far = ZONE(.core = 1), hero = UNIT(.zone = ZONE(), .sight = 9);
    viewer *client = bound_to(hero);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, far, (tyd_point){1, 1}, NUMBER(-1)));
    watch_for_ms(3000);
    EXPECT(count_events(TYD_UNIT_BARRED), 1);
    expect_whole(client, hero);
}

static tyd_status status_of_answer(viewer *client) {
    tyd_frame reply = {TYD_OP_VIEW_ANSWER, .request = 1, .body = TYD_BODY(client->mirror.answer)};
    OK(tyd_sim_send(client->client, reply));
    advance_ms(0);
    OK(tyd_sim_receive(client->client, &reply));
    return reply.status;
}

Test(views, a_client_that_is_replaced_or_unbound_sees_and_reaches_nothing) {
    open_world(1, BUFFS);
    OK(load_table("monsters", "name\nwolf\n"));
    tyd_actor zone = ZONE(), hero = UNIT(.zone = zone),
              wolf = UNIT(.zone = zone, .at = {99, 0}, .monster = "wolf");
    viewer *first = bound_to(hero), *second = bound_to(hero);
    EXPECT(first->mirror.used, 0);
    EXPECT(status_of_answer(first), TYD_NOT_BOUND);
    AS(stage.director) OK(tyd_unit_unbind(ctx, hero, first->id));
    AS(stage.director) EXPECT(tyd_unit_bind(ctx, wolf, second->id), TYD_INVALID);
    watch_for_ms(100);
    expect_whole(second, hero);
    AS(stage.director) OK(tyd_unit_unbind(ctx, hero, second->id));
    watch_for_ms(100);
    EXPECT(second->mirror.used + tyd_unit_client(peek(hero)).bits, 0);
    EXPECT(status_of_answer(second), TYD_NOT_BOUND);
}

Test(views, an_answer_that_a_replaced_client_has_on_its_way_takes_no_view) {
    open_world(2, BUFFS);
    tyd_actor hero = UNIT(.zone = ZONE(.core = 1));
    viewer *first = bound_to(hero), *second = viewer_connect();
    tyd_sim_stall(stage.sim, 1, TYD_MS(50));
    bind_viewer(second, hero);
    uint8_t answer[VIEW_ANSWER_SIZE] = {[VIEW_ANSWER_SIZE - 1] = 1};
    memcpy(answer, first->mirror.answer, sizeof(uint32_t));
    OK(tyd_sim_send(first->client, (tyd_frame){TYD_OP_VIEW_ANSWER, .body = TYD_BODY(answer)}));
    watch_for_ms(1000);
    EXPECT(first->mirror.used, 0);
    EXPECT(second->mirror.used, 1);
}

Test(views, the_later_of_two_bindings_wins_though_its_frames_come_first) {
    open_world(2, BUFFS);
    tyd_actor early = UNIT(.zone = ZONE(.core = 1)), late = UNIT(.zone = ZONE());
    viewer *client = viewer_connect();
    tyd_sim_stall(stage.sim, 1, TYD_MS(800));
    bind_viewer(client, early);
    bind_viewer(client, late);
    watch_for_ms(2000);
    expect_whole(client, late);
    watch_for_ms(100000);
    expect_whole(client, late);
    EXPECT(metric("timers"), 0);
}

Test(views, a_view_that_starts_over_with_no_bytes_to_spare_still_has_its_own_unit) {
    static uint8_t picture[4000];
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(.view_bytes = 1024), hero = UNIT(.zone = zone, .sight = 10);
    tyd_actor next = ZONE(.view_bytes = 1024);
    UNIT(.zone = next);
    Banner banner = BANNER__INIT;
    banner.picture = (ProtobufCBinaryData){sizeof picture, picture};
    AS(stage.director) OK(banner_show(ctx, hero, &banner));
    viewer *client = bound_to(hero);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, next, (tyd_point){0, 0}, TYD_NO_BODY));
    watch_for_ms(20000);
    expect_whole(client, hero);
}

Test(views, a_round_reaches_more_clients_than_one_slice_has) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), bell = UNIT(.zone = zone, .hp = 50);
    viewer *clients[140];
    for (size_t i = 0; i < 140; i++) {
        double angle = (double)i / 20;
        tyd_actor unit =
            UNIT(.zone = zone, .at = {500 * cos(angle), 500 * sin(angle)}, .sight = 501);
        bind_viewer(clients[i] = viewer_connect(), unit);
    }
    watch_for_ms(200);
    AS(stage.director) OK(tyd_unit_damage(ctx, bell, &(tyd_damage){.amount = 7}));
    watch_for_ms(50);
    for (size_t i = 0; i < 140; i++) EXPECT(clients[i]->hp_change, -7);
}

/* A view whose answers go astray stalls within a second. */
static void expect_to_follow(const viewer *client, tyd_actor unit) {
    for (int i = 0; i < 4; i++, watch_for_ms(1000))
        AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 1}));
    expect_whole(client, unit);
}

Test(views, nothing_that_a_clients_former_unit_does_undoes_its_latest_bind) {
    for (int way = 0; way < 5; way++, viewers_close()) {
        open_world(2, BUFFS);
        tyd_actor zone = ZONE(), far = ZONE(.core = 1), gone = UNIT(0);
        tyd_actor former = UNIT(.zone = zone), latest = way == 4 ? former : UNIT(.zone = zone);
        viewer *client = bound_to(former), *other = viewer_connect();
        AS(stage.director) OK(tyd_stop(ctx, gone));
        if (way == 0) {
            AS(stage.director) OK(tyd_unit_pass(ctx, former, far, (tyd_point){0, 0}, TYD_NO_BODY));
            tyd_sim_stall(stage.sim, 1, TYD_MS(100));
        }
        AS(stage.director) {
            if (way == 4) OK(tyd_unit_unbind(ctx, former, client->id));
            OK(tyd_unit_bind(ctx, latest, client->id));
            if (way == 1) OK(tyd_unit_unbind(ctx, former, client->id));
            if (way == 2) OK(tyd_unit_bind(ctx, former, other->id));
            if (way == 3) EXPECT(tyd_unit_bind(ctx, gone, client->id), TYD_NOT_FOUND);
        }
        expect_to_follow(client, latest);
    }
}

Test(views, a_zone_that_stops_ends_each_sighting_and_view_once) {
    open_world(1, BUFFS);
    tyd_actor zone = ZONE(), next = ZONE(), hero = UNIT(.zone = zone, .sight = 9);
    for (int i = 0; i < 3; i++) UNIT(.zone = zone, .sight = 9);
    viewer *client = bound_to(hero);
    AS(stage.director) OK(tyd_stop(ctx, zone));
    watch_for_ms(10);
    EXPECT(count_events(TYD_SIGHT_LEFT) + client->mirror.used, 4 * 3);
    UNIT(.zone = next, .sight = 9);
    AS(stage.director) OK(tyd_unit_pass(ctx, hero, next, (tyd_point){0, 0}, TYD_NO_BODY));
    expect_to_follow(client, hero);
    EXPECT(client->mirror.used, 2);
}
