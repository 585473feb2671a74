/* The bag's items, as trade and mail move them. */
#include "errands.h"
#include "tickyard/goods.tyd.h"
#include "tickyard/mail.tyd.h"
#include "tickyard/trade.tyd.h"

static const char *filling;

static void fill_bag(tyd_ctx *ctx, Profile *profile) {
    for (const char *each = filling; *each; each++)
        *(char **)TYD_APPEND(ctx, profile, bag) = *each == 's' ? "sword" : "club";
}

/* With an "s" for each sword in its bag, and a "c" for each club. */
static guest *join_with(const char *name, const char *bag) {
    filling = bag;
    edit_profile(join(name), fill_bag);
    return join(name);
}

/* As its last sheet has it, with "-" for an empty place. */
static void expect_bag(const guest *self, const char *expected) {
    char found[LIMIT__BAG_SIZE + 1] = "";
    for (size_t i = 0; i < LIMIT__BAG_SIZE; i++) found[i] = *(self->bag[i][0] ? self->bag[i] : "-");
    cr_assert_str_eq(found, expected);
}

static Goods__Pick pick_of(char *kind, uint32_t count) {
    Goods__Pick pick = GOODS__PICK__INIT;
    pick.kind = kind;
    pick.count = count;
    return pick;
}

static void begin_trade(guest *one, guest *other) {
    Trade__Partner partner = TRADE__PARTNER__INIT;
    partner.account = other->account;
    OK(ask(one, wish_of(TRADE_INVITE_OPCODE, &partner.base)));
    Trade__TradeId id = TRADE__TRADE_ID__INIT;
    id.trade = other->trade;
    OK(ask(other, wish_of(TRADE_ACCEPT_OPCODE, &id.base)));
}

static tyd_status offer(guest *self, Goods__Pick pick) {
    Trade__TradeOffer request = TRADE__TRADE_OFFER__INIT;
    request.trade = self->trade;
    request.picks = &(Goods__Pick *){&pick};
    request.n_picks = 1;
    return ask(self, wish_of(TRADE_OFFER_OPCODE, &request.base));
}

static tyd_status confirm(guest *self) {
    Trade__Confirmation request = TRADE__CONFIRMATION__INIT;
    request.trade = self->trade;
    request.revision = self->trade_revision;
    return ask(self, wish_of(TRADE_CONFIRM_OPCODE, &request.base));
}

static tyd_status mail(guest *self, guest *to, Goods__Pick pick) {
    Mail__Draft draft = MAIL__DRAFT__INIT;
    draft.id = self->asked;
    draft.to = to->account;
    draft.subject = "For you";
    draft.picks = &(Goods__Pick *){&pick};
    draft.n_picks = 1;
    return ask(self, wish_of(MAIL_SEND_OPCODE, &draft.base));
}

ARENA_TEST(goods, two_full_bags_swap_items_and_both_sheets_follow) {
    guest *ann = join_with("ann", "ssssss"), *bob = join_with("bob", "cccccc");
    begin_trade(ann, bob);
    OK(offer(ann, pick_of("sword", 2)));
    OK(offer(bob, pick_of("club", 2)));
    OK(confirm(ann));
    expect_bag(ann, "ssssss");
    OK(confirm(bob));
    expect_bag(ann, "ccssss");
    expect_bag(bob, "sscccc");
    OK(ask(bob, to_wear(0)));
    EXPECT(seen(ann, "bob")->max_hp, 130);
}

ARENA_TEST(goods, a_swap_that_a_bag_has_no_room_for_moves_nothing) {
    guest *ann = join_with("ann", "ss"), *bob = join_with("bob", "ccccc");
    begin_trade(ann, bob);
    OK(offer(ann, pick_of("sword", 2)));
    OK(confirm(ann));
    EXPECT(confirm(bob), TRADE__REFUSAL__SWAP_REFUSED);
    expect_bag(ann, "ss----");
    expect_bag(bob, "ccccc-");
    expect_bag(join("bob"), "ccccc-");
}

ARENA_TEST(goods, only_what_is_in_the_bag_can_be_given_and_not_once_it_is_worn) {
    guest *ann = join_with("ann", "s"), *bob = join("bob");
    begin_trade(ann, bob);
    EXPECT(offer(ann, pick_of("sword", 2)), GOODS__REFUSAL__TOO_FEW_GOODS);
    EXPECT(offer(ann, pick_of("sword", 1000000000)), GOODS__REFUSAL__TOO_FEW_GOODS);
    EXPECT(offer(ann, pick_of("spoon", 1)), GOODS__REFUSAL__TOO_FEW_GOODS);
    OK(offer(ann, pick_of("sword", 1)));
    OK(confirm(ann));
    OK(ask(ann, to_wear(0)));
    EXPECT(confirm(bob), TRADE__REFUSAL__SWAP_REFUSED);
    cr_assert_str_eq(ann->worn[SLOT__WEAPON], "sword");
    expect_bag(bob, "------");
}

ARENA_TEST(goods, an_item_is_mailed_to_one_who_is_away_and_waits_for_room_in_the_bag) {
    guest *ann = join_with("ann", "cs"), *bob = join_with("bob", "cccccc");
    tyd_sim_disconnect(bob->client);
    pass_ms(100);
    OK(mail(ann, bob, pick_of("sword", 1)));
    expect_bag(ann, "c-----");
    bob = join("bob");
    EXPECT(ask(bob, to_claim(1)), GOODS__REFUSAL__NO_ROOM_FOR_GOODS);
    OK(ask(bob, to_discard(3)));
    OK(ask(bob, to_claim(1)));
    expect_bag(bob, "cccscc");
}

ARENA_TEST(goods, no_client_can_give_itself_any) {
    guest *ann = join("ann");
    Goods__Giving order = GOODS__GIVING__INIT;
    order.kind = "sword";
    order.count = 1;
    EXPECT(ask(ann, wish_of(GOODS_GIVE_OPCODE, &order.base)), TYD_UNKNOWN_OPCODE);
}
