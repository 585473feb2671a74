/* Chat and parties. */
#include "arena.h"
#include "tickyard/party.tyd.h"

ARENA_TEST(social, a_line_reaches_the_realm_in_every_zone_and_no_other_realm) {
    guest *ann = join("ann"), *bob = join("bob"), *cat = join_realm("cat", 2);
    go_through(bob, TO_TOWER);
    OK(ask(ann, to_say(1, "你好 <b>")));
    cr_assert_str_eq(ann->chat, "ann: 你好 <b>\n");
    cr_assert_str_eq(bob->chat, ann->chat);
    cr_assert_str_empty(cat->chat);
}

ARENA_TEST(social, one_who_comes_back_to_another_realm_has_only_that_channel) {
    join("ann");
    guest *bob = join("bob"), *ann = join_realm("ann", 2);
    EXPECT(ask(ann, to_say(1, "one")), CHAT__REFUSAL__NOT_IN_CHANNEL);
    OK(ask(bob, to_say(1, "hello")));
    OK(ask(ann, to_say(2, "two")));
    cr_assert_str_eq(ann->chat, "ann: two\n");
}

static wish about(uint16_t opcode, guest *other) {
    Party__Person who = PARTY__PERSON__INIT;
    who.account = other->account;
    return wish_of(opcode, &who.base);
}

ARENA_TEST(social, bodies_have_their_party_through_portals_and_logins_until_they_leave) {
    guest *ann = join("ann"), *bob = join("bob"), *cat = join("cat");
    OK(ask(ann, about(PARTY_INVITE_OPCODE, bob)));
    OK(ask(bob, about(PARTY_ACCEPT_OPCODE, ann)));
    uint64_t party = party_of_body(ann);
    cr_assert(party != 0);
    EXPECT(party_of_body(bob), party);
    EXPECT(party_of_body(cat), 0);

    go_through(bob, TO_TOWER);
    EXPECT(party_of_body(bob), party);
    bob = log_in(connect_guest(), "bob");
    pass_ms(3000); /* so that the roster is old news at the entry */
    OK(ask(bob, to_enter(1)));
    EXPECT(party_of_body(bob), party);

    OK(ask(bob, (wish){.opcode = PARTY_LEAVE_OPCODE}));
    EXPECT(party_of_body(ann) + party_of_body(bob), 0);
}
