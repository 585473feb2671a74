/* A passage to another core happens or is barred, and the unit's id keeps working. */
#include "world.h"

TestSuite(passages, .fini = close_world);

static tyd_actor pass(tyd_actor unit, tyd_actor zone) {
    AS(stage.director) OK(tyd_unit_pass(ctx, unit, zone, (tyd_point){0}, TYD_NO_BODY));
    advance_ms(50);
    return last_event(TYD_UNIT_PASSED)->other;
}

static void strike(tyd_actor unit, int64_t amount) {
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = amount}));
}

Test(passages, every_blow_at_the_first_id_lands_in_order_through_many) {
    for (int64_t seed = 0; seed < 10; seed++, close_world()) {
        open_world(3, "name\nx\n");
        tyd_actor zones[] = {ZONE(.core = 0), ZONE(.core = 1), ZONE(.core = 2)};
        tyd_actor unit = UNIT(.zone = zones[0], .hp = 1000000, .name = "ann");
        advance_ms(50);
        for (int64_t blow = 1; blow <= 600; blow++) {
            if (blow % 20 == 0) {
                AS(stage.director)
                OK(tyd_unit_pass(ctx, unit, zones[blow / 20 % 3], (tyd_point){0}, TYD_NO_BODY));
            }
            if ((blow * 7 + seed) % 5 < 2)
                tyd_sim_stall(stage.sim, 1 + (blow + seed / 5) % 2, TYD_MS(2));
            strike(unit, blow);
            advance_ms(blow % 20 == 10 ? 400 : blow % 2);
        }
        advance_ms(100);
        int64_t landed = 0;
        for (size_t i = 0; i < world.event_count; i++) {
            if (world.events[i].event == TYD_UNIT_DAMAGED) EXPECT(world.events[i].amount, ++landed);
        }
        EXPECT(landed, 600);
        EXPECT(count_events(TYD_UNIT_PASSED), 30);
        EXPECT(tyd_runtime_find(stage.runtime, "ann").bits,
               last_event(TYD_UNIT_PASSED)->other.bits);
    }
}

Test(passages, an_old_id_does_not_grow_dearer_with_each) {
    open_world(2, "name\nx\n");
    tyd_actor zones[] = {ZONE(.core = 0), ZONE(.core = 1)}, unit = UNIT(.zone = zones[0]);
    tyd_actor latest = unit;
    for (int i = 1; i <= 101; i++) latest = pass(latest, zones[i % 2]);
    strike(unit, 1);
    uint64_t before = metric("crossings");
    strike(latest, 1);
    uint64_t direct = metric("crossings") - before;
    strike(unit, 1);
    EXPECT(metric("crossings") - before, 2 * direct);
    EXPECT(last_event(TYD_UNIT_DAMAGED)->hp, 97);
}

Test(passages, a_watch_and_a_stop_follow_and_then_the_id_and_name_are_free) {
    open_world(2, "name\nx\n");
    tyd_actor near = ZONE(.core = 0), far = ZONE(.core = 1),
              unit = UNIT(.zone = near, .name = "ann");
    uint64_t actors = metric("actors");
    AS(stage.director) OK(tyd_watch_start(ctx, unit, OP_NOTE, NULL));
    pass(unit, far);
    pass(unit, near);
    pass(unit, far);
    EXPECT(stage.entries, 0);
    EXPECT(metric("actors"), actors);
    AS(stage.director) OK(tyd_stop(ctx, unit));
    EXPECT(stage.entries, 1);
    cr_assert(stage.journal[0].msg.sender.bits == unit.bits &&
              stage.journal[0].msg.status == TYD_STOPPED);
    AS(stage.director)
    EXPECT(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 1}), TYD_NOT_FOUND);
    EXPECT(tyd_runtime_find(stage.runtime, "ann").bits + metric("requests"), 0);
}

Test(passages, one_to_a_full_core_is_barred) {
    open_world_within(&(tyd_limits){.actors = 20}, 2, "name\nx\n");
    tyd_actor near = ZONE(.core = 0), far = ZONE(.core = 1),
              unit = UNIT(.zone = near, .name = "ann");
    while (metric("limit_actors") == 0) PUPPET(1);
    AS(stage.director) OK(tyd_unit_pass(ctx, unit, far, (tyd_point){0}, TYD_NO_BODY));
    EXPECT(last_event(TYD_UNIT_BARRED)->amount, TYD_LIMIT);
    EXPECT(count_events(TYD_UNIT_PASSED), 0);
    EXPECT(tyd_unit_zone(peek(unit)).bits, near.bits);
    EXPECT(tyd_runtime_find(stage.runtime, "ann").bits, unit.bits);
}

Test(passages, a_stop_at_any_moment_of_one_leaves_no_unit) {
    for (int64_t moment = 0; moment < 36; moment++, close_world()) {
        open_world(3, "name\nx\n");
        tyd_actor near = ZONE(.core = 1), far = ZONE(.core = 2);
        uint64_t actors = metric("actors");
        tyd_actor unit = UNIT(.zone = near, .name = "ann");
        /* Each millisecond lets one side take its next step. */
        tyd_sim_stall(stage.sim, 2, TYD_MS(1));
        AS(stage.director) OK(tyd_unit_pass(ctx, unit, far, (tyd_point){0}, TYD_NO_BODY));
        for (int64_t step = 0; step < moment % 6; step++) {
            tyd_sim_stall(stage.sim, 1 + step % 2, TYD_MS(2));
            advance_ms(1);
        }
        if (moment / 6 % 3) tyd_sim_stall(stage.sim, moment / 6 % 3, TYD_MS(moment / 18 + 1));
        AS(stage.director) OK(tyd_stop(ctx, unit));
        advance_ms(100);
        EXPECT(metric("actors") + tyd_runtime_find(stage.runtime, "ann").bits, actors);
    }
}

Test(passages, a_buff_that_ends_with_its_source_does_so_when_that_leaves_the_core) {
    open_world(2, "name,ends_with_source\nlink,true\n");
    tyd_actor near = ZONE(.core = 0), caster = UNIT(.zone = near), bearer = UNIT(.zone = near);
    apply(bearer, "link", caster);
    pass(caster, ZONE(.core = 0));
    EXPECT(count_events(TYD_BUFF_ENDED), 0);
    pass(caster, ZONE(.core = 1));
    EXPECT(last_event(TYD_BUFF_ENDED)->reason, TYD_REASON_SOURCE_GONE);
}
