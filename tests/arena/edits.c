/* Profiles as an operator may leave them, and as a failing disk does. */
#include "arena.h"

static char *long_text(void) {
    static char letters[5000];
    return memset(letters, 'x', sizeof letters - 1);
}

static void overfill(tyd_ctx *ctx, Profile *profile) {
    for (size_t i = 0; i < 300; i++) {
        *(char **)TYD_APPEND(ctx, profile, worn) = i == 0             ? long_text()
                                                   : i < LIMIT__SLOTS ? ""
                                                                      : "sword";
        *(char **)TYD_APPEND(ctx, profile, bag) = i == 0 ? long_text() : "club";
    }
    profile->zone = long_text();
}

ARENA_TEST(edits, long_lists_and_unknown_names_count_for_nothing) {
    edit_profile(join("ann"), overfill);
    guest *ann = join("ann");
    cr_assert_str_eq(ann->zone, "yard");
    EXPECT(seen(ann, "ann")->max_hp, 100);
    cr_assert_str_eq(ann->bag[0], "");
    EXPECT(ask(ann, to_wear(0)), REFUSAL__NOT_THERE);
    EXPECT(ask(ann, to_wear(LIMIT__BAG_SIZE)), REFUSAL__NOT_THERE);
    OK(ask(ann, to_wear(LIMIT__BAG_SIZE - 1)));
    cr_assert_str_eq(ann->worn[SLOT__WEAPON], "club");
    cr_assert_str_eq(ann->bag[LIMIT__BAG_SIZE - 1], "");
}

static void move_to_tower(tyd_ctx *ctx, Profile *profile) {
    profile->zone = "tower";
}

ARENA_TEST(edits, a_new_zone_counts_from_the_next_login_and_opens_none_of_its_portals) {
    guest *ann = join("ann");
    walk(ann, 0, 10);
    edit_profile(ann, move_to_tower);
    EXPECT(ask(ann, to_travel(TO_YARD)), REFUSAL__NOT_THERE);
    go_through(ann, TO_CELLAR);
    cr_assert_str_eq(ann->zone, "cellar");
    edit_profile(ann, move_to_tower);
    cr_assert_str_eq(join("ann")->zone, "tower");
}

static void give_swords(tyd_ctx *ctx, Profile *profile) {
    for (size_t i = 0; i < 2; i++) *(char **)TYD_APPEND(ctx, profile, bag) = "sword";
}

ARENA_TEST(edits, a_change_of_gear_that_a_full_disk_refuses_leaves_no_trace) {
    guest *ann = join("ann"), *bob = join("bob");
    edit_profile(ann, give_swords);
    edit_profile(bob, give_swords);
    tyd_sim_set_store(sim, TYD_SIM_STORE_FULL, 0);
    tell(bob, to_discard(0));
    pass_ms(100);
    EXPECT(ask(ann, to_wear(0)), TYD_STORE_FAILED);
    EXPECT(seen(ann, "ann")->max_hp, 100);
    go_through(ann, TO_TOWER);
    cr_assert_str_eq(ann->bag[0], "sword");

    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, 0);
    pass_ms(10000);
    EXPECT(bob->answered, bob->asked);
    OK(ask(ann, to_wear(0)));
    EXPECT(seen(ann, "ann")->max_hp, 130);
}
