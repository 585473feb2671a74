/* Logins, realms, items and the new day. */
#include <stdio.h>

#include "arena.h"

ARENA_TEST(character, nothing_works_before_the_login_and_no_command_before_the_entry) {
    guest *ann = connect_guest();
    EXPECT(ask(ann, to_move(1, 1)), TYD_NOT_LOGGED_IN);
    EXPECT(ask(ann, to_say(1, "hello")), TYD_NOT_LOGGED_IN);
    EXPECT(ask(ann, to_enter(1)), TYD_NOT_LOGGED_IN);
    log_in(ann, "安");
    EXPECT(ask(ann, to_move(1, 1)), TYD_NOT_BOUND);
    OK(ask(ann, to_enter(0)));
    cr_assert_str_eq(ann->zone, "yard");
    EXPECT(seen(ann, "安")->id, ann->body);
    EXPECT(seen(ann, "安")->hp, 100);
    EXPECT(ann->unit_count, 6);
}

ARENA_TEST(character, a_client_enters_once) {
    guest *ann = join("ann");
    EXPECT(ask(ann, to_enter(2)), TYD_EXISTS);
    expected_errors = 1;
    OK(ask(ann, to_say(1, "still here")));
}

ARENA_TEST(character, the_longest_name_is_shown_whole_in_every_zone) {
    text name = "";
    for (size_t i = 0; i < 24; i++) memcpy(name + 4 * i, "𠮷", sizeof "𠮷");
    guest *ann = join(name);
    EXPECT(seen(ann, name)->id, ann->body);
    go_through(ann, TO_TOWER);
    EXPECT(seen(ann, name)->id, ann->body);
}

ARENA_TEST(character, a_guest_that_upgrades_keeps_its_player_and_is_seen_by_its_new_name) {
    guest *ann = join_as_guest(), *bob = join("bob");
    loot(ann, "rat");
    uint64_t body = ann->body;
    OK(ask(ann, to_upgrade("Ann")));
    EXPECT(seen(bob, "Ann")->id, body);
    go_through(ann, TO_TOWER);
    EXPECT(seen(ann, "Ann")->id, ann->body);
    cr_assert_str_eq(join("ann")->bag[0], "sword");
}

ARENA_TEST(character, a_second_login_replaces_the_first_and_its_body) {
    guest *first = join("ann"), *bob = join("bob"), *second = join("ann");
    EXPECT(first->parting, TYD_PARTED_REPLACED);
    EXPECT(seen(bob, "ann")->id, second->body);
    EXPECT(bob->unit_count, 7);
    OK(ask(second, to_move(1, 1)));
}

ARENA_TEST(character, a_full_realm_sends_a_player_to_the_next_until_a_seat_is_free) {
    guest *last = NULL;
    for (int i = 0; i < LIMIT__REALM_SEATS; i++) {
        text name;
        snprintf(name, sizeof name, "bot-%d", i);
        last = join_realm(name, LIMIT__REALMS);
        EXPECT(last->realm, LIMIT__REALMS);
    }
    guest *ann = join_realm("ann", LIMIT__REALMS);
    EXPECT(ann->realm, 1);
    OK(ask(ann, to_say(1, "hello")));
    cr_assert_null(seen(last, "ann"));
    tyd_sim_disconnect(last->client);
    pass_ms(1);
    EXPECT(join_realm("bob", LIMIT__REALMS)->realm, LIMIT__REALMS);
}

ARENA_TEST(character, loot_goes_to_one_player_and_only_to_one_who_is_near) {
    guest *ann = join("ann"), *bob = join("bob");
    slay(ann, "rat");
    uint32_t loot = bob->loot;
    EXPECT(ask(bob, to_pick_up(loot)), REFUSAL__TOO_FAR);
    EXPECT(ask(bob, to_pick_up(0)), REFUSAL__NOT_THERE);
    EXPECT(ask(bob, to_pick_up(loot + LIMIT__LOOT)), REFUSAL__NOT_THERE);
    walk(ann, -20, 0);
    walk(bob, -20, 0);
    tell(ann, to_pick_up(loot));
    ask(bob, to_pick_up(loot));
    EXPECT(ann->status + bob->status, REFUSAL__NOT_THERE);
    EXPECT(strlen(ann->bag[0]) + strlen(bob->bag[0]), strlen("sword"));
    EXPECT(ann->loot, 0);
}

ARENA_TEST(character, a_newcomer_sees_the_loot_until_it_fades) {
    slay(join("ann"), "rat");
    guest *bob = join("bob");
    cr_assert(bob->loot);
    pass_ms(30000);
    EXPECT(bob->loot, 0);
}

ARENA_TEST(character, a_full_bag_leaves_the_loot_on_the_ground) {
    guest *ann = join("ann");
    for (int i = 0; i < LIMIT__BAG_SIZE; i++) {
        loot(ann, "rat");
        pass_ms(10000);
    }
    slay(ann, "rat");
    walk(ann, -20, 0);
    EXPECT(ask(ann, to_pick_up(ann->loot)), REFUSAL__NO_ROOM);
    OK(ask(ann, to_discard(2)));
    OK(ask(ann, to_pick_up(ann->loot)));
    cr_assert_str_eq(ann->bag[2], "sword");
}

ARENA_TEST(character, what_is_worn_changes_the_stats_on_any_core_and_swaps_with_the_bag) {
    guest *ann = join("ann");
    loot(ann, "rat");
    loot(ann, "mouse");
    EXPECT(ask(ann, to_wear(2)), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_wear(UINT32_MAX)), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_discard(LIMIT__BAG_SIZE)), REFUSAL__NOT_THERE);
    OK(ask(ann, to_wear(0)));
    walk(ann, 19, 0);
    OK(ask(ann, to_cast(JAB, seen(ann, "dummy")->id)));
    EXPECT(seen(ann, "dummy")->hp, 100 - (12 + 8));

    go_through(ann, TO_TOWER);
    EXPECT(seen(ann, "ann")->max_hp, 130);
    EXPECT(seen(ann, "ann")->speed, 8);
    OK(ask(ann, to_wear(1)));
    cr_assert_str_eq(ann->worn[SLOT__WEAPON], "club");
    cr_assert_str_eq(ann->bag[1], "sword");
    EXPECT(seen(ann, "ann")->max_hp, 100);
}

ARENA_TEST(character, a_request_that_names_its_item_acts_on_no_other_when_it_is_repeated) {
    guest *ann = join("ann");
    loot(ann, "rat");
    loot(ann, "mouse");
    OK(ask(ann, to_wear_named(0, "sword")));
    OK(ask(ann, to_wear_named(1, "club")));
    EXPECT(ask(ann, to_wear_named(1, "club")), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_discard_named(1, "club")), REFUSAL__NOT_THERE);
    cr_assert_str_eq(ann->worn[SLOT__WEAPON], "club");
    cr_assert_str_eq(ann->bag[1], "sword");
    OK(ask(ann, to_discard_named(1, "sword")));
    cr_assert_str_eq(ann->bag[1], "");
}

/* Leaves her in the tower, with a sword, a club, two kills, and a fury that has just begun. */
static guest *make_history(void) {
    guest *ann = join("ann");
    loot(ann, "rat");
    loot(ann, "mouse");
    OK(ask(ann, to_wear(0)));
    go_through(ann, TO_TOWER);
    OK(ask(ann, to_cast(FURY, 0)));
    return ann;
}

static void expect_history(uint32_t kills_today) {
    guest *ann = join("ann");
    cr_assert_str_eq(ann->zone, "tower");
    cr_assert_str_eq(ann->worn[SLOT__WEAPON], "sword");
    cr_assert_str_eq(ann->bag[1], "club");
    EXPECT(ann->kills, 2);
    EXPECT(ann->kills_today, kills_today);
    EXPECT(seen(ann, "ann")->max_hp, 130);
    cr_assert(HAS_BUFF(seen(ann, "ann"), "fury"));
}

ARENA_TEST(character, a_player_is_the_same_after_a_second_login_or_a_logout) {
    make_history();
    expect_history(2);
    guest *third = join("ann");
    tyd_sim_disconnect(third->client);
    pass_ms(100);
    EXPECT(metric("module_arena_players"), 0);
    expect_history(2);
}

Test(character, no_crash_undoes_a_kill_or_a_change_of_gear_that_was_answered) {
    const char *data = make_store();
    open_arena_in(data);
    guest *ann = join("ann");
    loot(ann, "rat");
    tyd_sim_set_store(sim, TYD_SIM_STORE_FULL, 0);
    tell(ann, to_discard(0));
    pass_ms(3000);
    EXPECT(ann->answered, ann->asked - 1);
    close_arena();

    open_arena_in(data);
    ann = join("ann");
    EXPECT(ann->kills, 1);
    OK(ask(ann, to_wear(0)));
    crash_arena();

    open_arena_in(data);
    cr_assert_str_eq(join("ann")->worn[SLOT__WEAPON], "sword");
    close_arena();
    remove_store(data);
}

Test(character, a_player_outlasts_a_restart_or_a_crash_and_its_tally_ends_while_it_is_away) {
    for (int crashes = 0; crashes < 2; crashes++) {
        const char *data = make_store();
        open_arena_in(data);
        make_history();
        if (crashes) {
            pass_ms(10000);
            tyd_sim_set_store(sim, TYD_SIM_STORE_DOWN, 0);
        }
        close_arena();
        open_arena_in(data);
        expect_history(2);
        close_arena();

        open_arena_in(data);
        tyd_sim_set_wall_time(sim, TYD_SEC(1893456000) + TYD_DAYS(3));
        pass_ms(TYD_DAYS(2) / TYD_MS(1));
        EXPECT(metric("loads"), 0);
        expect_history(0);
        EXPECT(metric("durable_timers_fired"), 1);
        close_arena();
        remove_store(data);
    }
}

ARENA_TEST(character, one_who_cannot_be_loaded_is_told_why_and_does_not_start_afresh) {
    guest *ann = log_in(connect_guest(), "ann");
    tyd_sim_set_store(sim, TYD_SIM_STORE_DOWN, 0);
    EXPECT(ask(ann, to_enter(1)), TYD_STORE_FAILED);
    EXPECT(ann->parting, TYD_PARTED_KICKED);
    expected_errors = 2;
}

/* The simulation starts at 08:00 in Shanghai, so 04:00 is 20 hours off. */
ARENA_TEST(character, each_day_at_four_the_tally_starts_again_with_a_blessing_and_a_word) {
    guest *ann = join("ann");
    for (uint32_t day = 0; day < 2; day++) {
        tyd_wall_time dawn = TYD_SEC(1893456000) + TYD_HOURS(20) + TYD_DAYS(day);
        tyd_sim_set_wall_time(sim, dawn - TYD_SEC(30));
        tyd_time set_at = tyd_sim_now(sim);
        slay(ann, day == 0 ? "rat" : "mouse");
        pass_ms(29900 - (tyd_sim_now(sim) - set_at) / TYD_MS(1));
        EXPECT(ann->kills_today, 1);
        EXPECT(HAS_BUFF(seen(ann, "ann"), "dawn"), day > 0);
        pass_ms(200);
        EXPECT(ann->kills_today, 0);
        EXPECT(ann->kills, day + 1);
        cr_assert(HAS_BUFF(seen(ann, "ann"), "dawn"));
        cr_assert_str_eq(ann->chat, ": A new day dawns, and the tally starts again.\n");
        ann->chat[0] = '\0';
    }
}
