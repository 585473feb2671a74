/* Moving, fighting, dying and travelling, honestly and otherwise. */
#include <math.h>
#include <stdio.h>

#include "arena.h"

ARENA_TEST(combat, a_player_walks_at_its_own_speed_however_often_it_asks) {
    guest *ann = join("ann"), *bob = join("bob");
    walk(ann, 0, 0);
    for (int i = 0; i < 11; i++) OK(ask(ann, to_move(0, 30)));
    cr_assert_float_eq(mirror_by_id(&bob->mirror, ann->body)->from[1], 6, 0.01); /* at the last */
}

ARENA_TEST(combat, a_place_outside_the_zone_or_no_place_at_all_moves_nobody) {
    guest *ann = join("ann");
    walk(ann, 0, 0);
    EXPECT(ask(ann, to_move(30.5F, 0)), REFUSAL__TOO_FAR);
    EXPECT(ask(ann, to_move(0, -3e38F)), REFUSAL__TOO_FAR);
    EXPECT(ask(ann, to_move(NAN, 0)), TYD_INVALID);
    wish cut_short = to_move(1, 1), padded = to_move(1, 1);
    cut_short.size--;
    padded.size = sizeof padded.body;
    EXPECT(ask(ann, cut_short), TYD_INVALID);
    EXPECT(ask(ann, padded), TYD_BAD_SIZE);
    pass_ms(5000);
    EXPECT(tyd_distance(seen(ann, "ann")->at, (tyd_point){0, 0}) == 0, true);
}

ARENA_TEST(combat, an_attack_closes_in_and_strikes_until_the_monster_dies) {
    guest *ann = join("ann"), *bob = join("bob");
    slay(ann, "dummy");
    cr_assert_str_eq(seen(bob, "dummy")->state, "dead");
    cr_assert_leq(tyd_distance(seen(bob, "ann")->at, seen(bob, "dummy")->at), 2);
    EXPECT(ann->kills, 1);
    EXPECT(bob->kills, 0);
    EXPECT(bob->hp_change, -100);
    EXPECT(ask(ann, to_attack(seen(ann, "dummy")->id)), REFUSAL__NOT_THERE);
}

ARENA_TEST(combat, attacking_again_strikes_no_faster_and_a_move_breaks_it_off) {
    guest *ann = join("ann");
    walk(ann, 19, 0);
    for (int i = 0; i < 15; i++) OK(ask(ann, to_attack(seen(ann, "dummy")->id)));
    EXPECT(ask(ann, to_cast(JAB, seen(ann, "dummy")->id)), REFUSAL__NOT_READY);
    OK(ask(ann, to_move(19, 1)));
    pass_ms(3000);
    EXPECT(seen(ann, "dummy")->hp, 100 - 2 * 12);
}

ARENA_TEST(combat, a_skill_has_its_range_cooldown_power_and_buff) {
    guest *ann = join("ann");
    uint64_t dummy = seen(ann, "dummy")->id;
    walk(ann, 9.9F, 0);
    EXPECT(ask(ann, to_cast(BOLT, dummy)), REFUSAL__TOO_FAR);
    walk(ann, 10.1F, 0);
    OK(ask(ann, to_cast(BOLT, dummy)));
    EXPECT(seen(ann, "dummy")->hp, 100 - 24);
    cr_assert(HAS_BUFF(seen(ann, "dummy"), "chill"));
    OK(ask(ann, to_cast(FURY, dummy)));
    cr_assert(HAS_BUFF(seen(ann, "ann"), "fury"));
    pass_ms(4700);
    EXPECT(ask(ann, to_cast(BOLT, dummy)), REFUSAL__NOT_READY);
    cr_assert_not(HAS_BUFF(seen(ann, "dummy"), "chill"));
    OK(ask(ann, to_cast(BOLT, dummy)));
    EXPECT(seen(ann, "dummy")->hp, 100 - 24 - 48);
}

ARENA_TEST(combat, a_cast_holds_up_a_pursuit_and_a_move_ends_it) {
    guest *ann = join("ann");
    uint64_t dummy = seen(ann, "dummy")->id;
    walk(ann, 12, 0);
    OK(ask(ann, to_cast(LANCE, dummy)));
    OK(ask(ann, to_move(12, 1)));
    OK(ask(ann, to_attack(dummy)));
    OK(ask(ann, to_cast(LANCE, dummy)));
    EXPECT(ask(ann, to_cast(FURY, 0)), REFUSAL__NOT_READY);
    pass_ms(600);
    EXPECT(seen(ann, "dummy")->hp, 100);
    pass_ms(200);
    EXPECT(seen(ann, "dummy")->hp, 100 - 12);
}

ARENA_TEST(combat, a_wall_is_shown_and_stops_a_skill_and_an_attack_goes_round_it) {
    guest *ann = join("ann");
    EXPECT(ann->wall_count, 0);
    go_through(ann, TO_CELLAR);
    EXPECT(ann->wall_count, 1);
    uint64_t rat = seen(ann, "rat")->id;
    walk(ann, 7, 1);
    EXPECT(ask(ann, to_cast(BOLT, rat)), REFUSAL__NO_LINE);
    OK(ask(ann, to_attack(rat)));
    pass_ms(1000);
    EXPECT(ann->kills, 0);
    pass_ms(2000);
    EXPECT(ann->kills, 1);
}

ARENA_TEST(combat, cooldowns_outlast_a_login) {
    OK(ask(join("ann"), to_cast(FURY, 0)));
    EXPECT(ask(join("ann"), to_cast(FURY, 0)), REFUSAL__NOT_READY);
}

ARENA_TEST(combat, a_skill_with_a_radius_hits_the_monsters_in_it_and_no_player) {
    guest *ann = join("ann"), *bob = join("bob");
    walk(ann, -19, 1);
    walk(bob, -19, 1);
    OK(ask(ann, to_cast(NOVA, bob->body)));
    EXPECT(ann->kills, 2);
    EXPECT(seen(ann, "bob")->hp + seen(ann, "dummy")->hp, 200);
}

ARENA_TEST(combat, only_a_monster_of_the_same_zone_can_be_a_target) {
    guest *ann = join("ann"), *bob = join("bob"), *cat = join("cat");
    go_through(cat, TO_CELLAR);
    const uint64_t others[] = {0, 1, UINT64_MAX, ann->body, bob->body, seen(cat, "rat")->id};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        EXPECT(ask(ann, to_cast(BOLT, others[i])), REFUSAL__NOT_THERE);
        EXPECT(ask(ann, to_attack(others[i])), REFUSAL__NOT_THERE);
    }
    EXPECT(ask(ann, to_cast(LANCE + 1, 0)), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_cast(UINT32_MAX, 0)), REFUSAL__NOT_THERE);
}

ARENA_TEST(combat, the_opcodes_between_actors_are_closed_to_clients) {
    guest *ann = join("ann");
    for (uint16_t module = 1000; module <= 3000; module += 1000) {
        for (uint16_t opcode = module + 600; opcode < module + 620; opcode++)
            EXPECT(ask(ann, (wish){.opcode = opcode}), TYD_UNKNOWN_OPCODE);
    }
}

ARENA_TEST(combat, what_a_whole_realm_does_at_once_is_all_shown) {
    guest *all[LIMIT__REALM_SEATS];
    text names[LIMIT__REALM_SEATS];
    for (size_t i = 0; i < LIMIT__REALM_SEATS; i++) {
        snprintf(names[i], sizeof names[i], "bot-%zu", i);
        all[i] = join(names[i]);
    }
    for (size_t i = 0; i < LIMIT__REALM_SEATS; i++) {
        tell(all[i], to_cast(FURY, 0));
        tell(all[i], to_cast(NOVA, 0));
    }
    pass_ms(100);
    EXPECT(all[0]->casts, 2 * LIMIT__REALM_SEATS);
    for (size_t i = 0; i < LIMIT__REALM_SEATS; i++)
        cr_assert(HAS_BUFF(seen(all[0], names[i]), "fury"));
}

ARENA_TEST(combat, a_flood_of_commands_is_answered_and_mostly_refused) {
    guest *ann = join("ann");
    for (int i = 0; i < 5000; i++) tell(ann, to_move(0, 0));
    for (int i = 0; i < 100 && ann->answered < ann->asked; i++) pass_ms(1);
    EXPECT(ann->answered, ann->asked);
    EXPECT(ann->status, REFUSAL__TOO_FAST);
    pass_ms(100);
    OK(ask(ann, to_move(1, 1)));
}

ARENA_TEST(combat, the_stunned_neither_cast_nor_move) {
    guest *ann = join("ann");
    OK(ask(ann, to_move(20, 20)));
    for (int i = 0; i < 100 && !HAS_BUFF(seen(ann, "ann"), "daze"); i++) pass_ms(100);
    EXPECT(ask(ann, to_cast(FURY, 0)), REFUSAL__STUNNED);
    EXPECT(mirror_by_id(&ann->mirror, ann->body)->duration, 0);
    cr_assert_str_eq(seen(ann, "hag")->state, "cast");
}

ARENA_TEST(combat, one_who_logs_in_dead_revives_as_any_other) {
    guest *ann = join("ann");
    OK(ask(ann, to_move(0, -20)));
    for (int i = 0; i < 100 && seen(ann, "ann")->hp > 0; i++) pass_ms(100);
    ann = join("ann");
    EXPECT(ask(ann, to_move(0, 0)), REFUSAL__DEAD);
    pass_ms(5000);
    EXPECT(seen(ann, "ann")->hp, 100);
    cr_assert_str_eq(seen(ann, "ann")->buffs, "vigour grace ");
}

ARENA_TEST(combat, the_dead_can_do_nothing_until_they_revive_at_the_entrance) {
    guest *ann = join("ann"), *bob = join("bob");
    OK(ask(ann, to_cast(FURY, 0)));
    OK(ask(ann, to_move(0, -20)));
    for (int i = 0; i < 100 && seen(bob, "ann")->hp > 0; i++) pass_ms(100);
    EXPECT(ask(ann, to_move(0, 0)), REFUSAL__DEAD);
    EXPECT(ask(ann, to_cast(NOVA, 0)), REFUSAL__DEAD);
    EXPECT(ask(ann, to_attack(seen(ann, "brute")->id)), REFUSAL__DEAD);
    EXPECT(ask(ann, to_travel(TO_TOWER)), REFUSAL__DEAD);
    pass_ms(4400);
    EXPECT(seen(bob, "ann")->hp, 0);
    pass_ms(300);
    EXPECT(seen(bob, "ann")->hp, 100);
    cr_assert_str_eq(seen(bob, "ann")->buffs, "vigour grace ");
    cr_assert_lt(tyd_distance(seen(bob, "ann")->at, (tyd_point){0, 0}), 3);
}

ARENA_TEST(combat, a_portal_works_only_in_its_own_zone_and_from_close_by) {
    guest *ann = join("ann");
    EXPECT(ask(ann, to_travel(TO_TOWER)), REFUSAL__TOO_FAR);
    walk(ann, 0, 10);
    EXPECT(ask(ann, to_travel(TO_YARD)), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_travel(UINT32_MAX)), REFUSAL__NOT_THERE);
    cr_assert_str_eq(ann->zone, "yard");
}

ARENA_TEST(combat, on_another_core_the_body_has_a_new_id_and_the_same_buffs_and_cooldowns) {
    guest *ann = join("ann"), *bob = join("bob");
    tyd_actor before = {ann->body};
    OK(ask(ann, to_cast(FURY, 0)));
    go_through(ann, TO_TOWER);
    cr_assert_str_eq(ann->zone, "tower");
    cr_assert_neq(tyd_actor_core((tyd_actor){ann->body}), tyd_actor_core(before));
    cr_assert_str_eq(seen(ann, "ann")->buffs, "vigour fury ");
    EXPECT(ask(ann, to_cast(FURY, 0)), REFUSAL__NOT_READY);
    cr_assert_null(seen(bob, "ann"));
    walk(bob, 5, 5);
    EXPECT(ann->unit_count, 1);

    go_through(ann, TO_YARD);
    EXPECT(seen(bob, "ann")->id, ann->body);
    EXPECT(ann->unit_count, 7);
}

ARENA_TEST(combat, on_the_same_core_the_body_keeps_its_id_and_leaves_the_old_zone) {
    guest *ann = join("ann"), *bob = join("bob");
    uint64_t before = ann->body;
    go_through(ann, TO_CELLAR);
    cr_assert_str_eq(ann->zone, "cellar");
    EXPECT(seen(ann, "ann")->id, before);
    cr_assert_null(seen(bob, "ann"));
}

ARENA_TEST(combat, a_player_who_leaves_during_a_passage_leaves_no_body) {
    guest *bob = join("bob");
    go_through(bob, TO_TOWER);
    uint64_t units = units_running;
    uint32_t tower_core = tyd_actor_core((tyd_actor){bob->body});
    for (int i = 0; i < 6; i++) { /* so that it has been on each core */
        guest *ann = join("ann");
        walk(ann, 0, 10);
        OK(tyd_sim_stall(sim, tower_core, TYD_MS(500)));
        tell(ann, to_travel(TO_TOWER));
        pass_ms(100);
        tyd_sim_disconnect(ann->client);
        pass_ms(1000);
        EXPECT(units_running, units);
        cr_assert_null(seen(bob, "ann"));
    }
}

static tyd_actor doomed_zone;

/* It holds the player's mailbox meanwhile, so the next command is ahead of the news. */
static void stop_zone(tyd_ctx *ctx, Profile *profile) {
    OK(tyd_stop(ctx, doomed_zone));
    OK(tyd_sleep(ctx, TYD_MS(10)));
}

ARENA_TEST(combat, a_command_that_reaches_a_body_whose_zone_has_just_stopped_is_told_it_travels) {
    guest *ann = join("ann");
    for (size_t i = 0; i < 3; i++) {
        uint64_t body = ann->body, dummy = seen(ann, "dummy")->id;
        const wish commands[] = {to_move(1, 1), to_attack(dummy), to_cast(BOLT, dummy)};
        doomed_zone.bits = ann->mirror.zone;
        tell(ann, to_edit(stop_zone));
        EXPECT(ask(ann, commands[i]), REFUSAL__TRAVELLING);
        pass_ms(500);
        cr_assert(ann->body != body);
    }
    OK(ask(ann, to_move(1, 1)));
}
