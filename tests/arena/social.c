/* Chat. */
#include "arena.h"

ARENA_TEST(social, a_line_reaches_the_realm_in_every_zone_and_no_other_realm) {
    guest *ann = join("ann"), *bob = join("bob"), *cat = connect_guest();
    OK(log_in(cat, "cat", 2));
    go_through(bob, TO_TOWER);
    OK(say(ann, "你好 <b>"));
    cr_assert_str_eq(ann->chat, "ann: 你好 <b>\n");
    cr_assert_str_eq(bob->chat, ann->chat);
    cr_assert_str_empty(cat->chat);
}

ARENA_TEST(social, a_line_must_be_one_line_of_text_that_fits) {
    guest *ann = join("ann");
    char longest[CHAT_LINE_MAX + 2] = "";
    memset(longest, 'a', CHAT_LINE_MAX + 1);
    EXPECT(say(ann, longest), TYD_BAD_SIZE);
    EXPECT(say(ann, ""), TYD_INVALID);
    EXPECT(say(ann, "one\nbob: two"), TYD_INVALID);
    EXPECT(say(ann, "\xc0\x80"), TYD_INVALID);
    expected_errors = 3;
    cr_assert_str_empty(ann->chat);
    OK(say(ann, longest + 1));
    EXPECT(strlen(ann->chat), strlen("ann: \n") + CHAT_LINE_MAX);
}

ARENA_TEST(social, after_five_lines_a_player_must_wait) {
    guest *ann = join("ann"), *bob = join("bob");
    for (int i = 0; i < 5; i++) OK(say(ann, "x"));
    EXPECT(say(ann, "x"), REFUSED_TOO_FAST);
    OK(say(bob, "y"));
    pass_ms(2000);
    OK(say(ann, "z"));
    cr_assert_str_eq(bob->chat, "ann: x\nann: x\nann: x\nann: x\nann: x\nbob: y\nann: z\n");
}
