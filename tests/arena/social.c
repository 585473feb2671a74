/* Chat. */
#include "arena.h"

ARENA_TEST(social, a_line_reaches_the_realm_in_every_zone_and_no_other_realm) {
    guest *ann = join("ann"), *bob = join("bob"), *cat = connect_guest();
    OK(ask(cat, to_log_in("cat", 2)));
    go_through(bob, TO_TOWER);
    OK(ask(ann, to_say("你好 <b>")));
    cr_assert_str_eq(ann->chat, "ann: 你好 <b>\n");
    cr_assert_str_eq(bob->chat, ann->chat);
    cr_assert_str_empty(cat->chat);
}

ARENA_TEST(social, a_line_must_be_one_line_of_text_that_fits) {
    guest *ann = join("ann");
    char longest[LIMIT__LINE_BYTES + 2] = "";
    memset(longest, 'a', LIMIT__LINE_BYTES + 1);
    EXPECT(ask(ann, to_say(longest)), TYD_BAD_SIZE);
    EXPECT(ask(ann, to_say("")), TYD_INVALID);
    EXPECT(ask(ann, to_say("one\nbob: two")), TYD_INVALID);
    EXPECT(ask(ann, to_say("\xc0\x80")), TYD_INVALID);
    expected_errors = 2; /* the last never reaches the handler */
    cr_assert_str_empty(ann->chat);
    OK(ask(ann, to_say(longest + 1)));
    EXPECT(strlen(ann->chat), strlen("ann: \n") + LIMIT__LINE_BYTES);
}

ARENA_TEST(social, after_five_lines_a_player_must_wait) {
    guest *ann = join("ann"), *bob = join("bob");
    for (int i = 0; i < 5; i++) OK(ask(ann, to_say("x")));
    EXPECT(ask(ann, to_say("x")), REFUSAL__TOO_FAST);
    OK(ask(bob, to_say("y")));
    pass_ms(2000);
    OK(ask(ann, to_say("z")));
    cr_assert_str_eq(bob->chat, "ann: x\nann: x\nann: x\nann: x\nann: x\nbob: y\nann: z\n");
}
