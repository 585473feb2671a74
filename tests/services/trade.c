#include "bags.h"
#include "tickyard/trade.tyd.h"

#define REFUSAL(name) TRADE__REFUSAL__##name

static player *ann, *bob;
static uint64_t trade;

static void open_with(size_t nodes, const tyd_module_def *game) {
    tyd_load_def module = {"trade", .settings = SETTINGS({"idle_seconds", "40"})};
    rig_open((rig_def){.nodes = nodes, .modules = {module, {.module = game}}});
    ann = join_on(0, "ann");
    bob = join_on(nodes > 1, "bob");
}

static tyd_status invite(player *self, char *account) {
    Trade__Partner partner = TRADE__PARTNER__INIT;
    partner.account = account;
    TYD_TRY(ask(self, TRADE_INVITE_OPCODE, &partner));
    trade = ((Trade__TradeId *)reply_as(self, &trade__trade_id__descriptor))->trade;
    pass(TYD_MS(10));
    return TYD_OK;
}

static tyd_status name_trade(player *self, uint16_t opcode) {
    Trade__TradeId id = TRADE__TRADE_ID__INIT;
    id.trade = trade;
    return ask(self, opcode, &id);
}

#define ACCEPT(self) name_trade(self, TRADE_ACCEPT_OPCODE)
#define CANCEL(self) name_trade(self, TRADE_CANCEL_OPCODE)

static void begin(void) {
    OK(invite(ann, "bob"));
    OK(ACCEPT(bob));
}

static tyd_status offer(player *self, picks given) {
    Trade__TradeOffer request = TRADE__TRADE_OFFER__INIT;
    request.trade = trade;
    request.picks = given.items;
    request.n_picks = given.count;
    return ask(self, TRADE_OFFER_OPCODE, &request);
}

static tyd_status confirm(player *self, uint32_t revision) {
    Trade__Confirmation request = TRADE__CONFIRMATION__INIT;
    request.trade = trade;
    request.revision = revision;
    return ask(self, TRADE_CONFIRM_OPCODE, &request);
}

static char *spell_side(char *end, const Trade__Side *side) {
    end += sprintf(end, " %s[%s]%s", side->name, goods_spelt(side->goods, side->n_goods),
                   side->has_confirmed ? "+" : "");
    return side->hitch ? end + sprintf(end, "!%u", side->hitch) : end;
}

/* The revision, and then each side: "+" has confirmed, and "!" has a hitch. */
static const char *view(player *self) {
    static char text[256];
    const Trade__TradeView *last =
        last_push(self, TRADE_VIEW_OPCODE, &trade__trade_view__descriptor);
    if (!last) return "nothing";
    spell_side(spell_side(text + sprintf(text, "%u", last->revision), last->mine), last->theirs);
    return text;
}

static const char *ending(player *self) {
    const Trade__TradeEnded *end =
        next_push(self, TRADE_ENDED_OPCODE, &trade__trade_ended__descriptor);
    if (!end) return "nothing";
    return protobuf_c_enum_descriptor_get_value(&trade__ending__descriptor, end->ending)->name;
}

static void expect_ending(const char *wanted) {
    EXPECT_TEXT(ending(ann), wanted);
    EXPECT_TEXT(ending(bob), wanted);
    EXPECT_TEXT(ending(ann), "nothing");
    EXPECT_TEXT(ending(bob), "nothing");
}

Test(trade, swaps_across_nodes_once_both_confirm_and_leaves_no_actor) {
    open_with(2, &bags_module);
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    EXPECT_TEXT(bag_of(bob), "1000 bob1 bob2");
    uint64_t actors = rig_metric("actors");
    OK(invite(ann, "bob"));
    const Trade__TradeInvitation *asked =
        next_push(bob, TRADE_INVITATION_OPCODE, &trade__trade_invitation__descriptor);
    cr_assert(asked && asked->trade == trade && asked->seconds == 30);
    EXPECT_TEXT(asked->from_name, "ANN");
    OK(ACCEPT(bob));
    OK(offer(ann, PICKS(SWORD(1), GOLD(5))));
    OK(offer(bob, PICKS(GOLD(300))));
    OK(confirm(ann, 3));
    EXPECT_TEXT(view(bob), "3 BOB[300] ANN[ann2 5]+");
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    OK(confirm(bob, 3));
    expect_ending("SWAPPED");
    EXPECT(confirm(bob, 3), REFUSAL(NO_SUCH_TRADE));
    EXPECT_TEXT(bag_of(ann), "1295 ann1");
    EXPECT_TEXT(bag_of(bob), "705 bob1 bob2 ann2");
    EXPECT(rig_metric("actors"), actors);
    EXPECT(rig_metric("module_trades_swapped"), 1);
    EXPECT(rig_metric("module_trades_open"), 0);
    rig_close();
}

Test(trade, any_change_takes_back_the_confirmations) {
    open_with(0, &bags_module);
    begin();
    OK(offer(bob, PICKS(GOLD(300))));
    OK(confirm(ann, 2));
    OK(offer(bob, PICKS(GOLD(3))));
    EXPECT_TEXT(view(ann), "3 ANN[] BOB[3]");
    EXPECT(confirm(ann, 2), REFUSAL(TRADE_HAS_CHANGED));
    OK(confirm(bob, 3));
    OK(confirm(bob, 3));
    OK(offer(ann, NO_PICKS));
    EXPECT_TEXT(view(ann), "4 ANN[] BOB[3]");
    expect_ending("nothing");
    rig_close();
}

Test(trade, a_lookalike_that_is_slipped_in_after_a_confirmation_stops_the_swap) {
    open_with(0, &bags_module);
    begin();
    OK(offer(ann, PICKS(GOLD(300))));
    OK(offer(bob, PICKS(SWORD(0))));
    OK(confirm(ann, 3));
    OK(ask(bob, BAGS_ROTATE_OPCODE, NULL));
    EXPECT(confirm(bob, 3), REFUSAL(SWAP_REFUSED));
    EXPECT_TEXT(view(ann), "4 ANN[300] BOB[]!904");
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    EXPECT_TEXT(bag_of(bob), "1000 bob2 bob1");
    EXPECT(rig_metric("module_trade_hitches"), 1);
    rig_close();
}

Test(trade, a_full_bag_has_room_for_as_much_as_it_gives_away) {
    sword_slots = FIRST_SWORDS;
    open_with(0, &bags_module);
    begin();
    OK(offer(ann, PICKS(SWORD(1), SWORD(0))));
    OK(offer(bob, PICKS(SWORD(0))));
    OK(confirm(bob, 3));
    EXPECT(confirm(ann, 3), REFUSAL(SWAP_REFUSED));
    EXPECT_TEXT(view(ann), "4 ANN[ann2 ann1] BOB[bob1]!901");
    OK(offer(ann, PICKS(SWORD(1))));
    OK(confirm(bob, 5));
    OK(confirm(ann, 5));
    EXPECT_TEXT(bag_of(ann), "1000 ann1 bob1");
    EXPECT_TEXT(bag_of(bob), "1000 bob2 ann2");
    rig_close();
}

Test(trade, a_bad_offer_changes_nothing) {
    open_with(0, &bags_module);
    begin();
    OK(offer(ann, PICKS(GOLD(1))));
    OK(confirm(bob, 2));
    char long_text[66] = {0}, kinds[13][2] = {0};
    memset(long_text, 'x', 65);
    Goods__Pick each[13], *many[13];
    for (int i = 0; i < 13; i++) {
        kinds[i][0] = (char)('a' + i);
        *(many[i] = &each[i]) = *PICK(kinds[i], 1, "");
    }
    const picks bad[] = {PICKS(GOLD(0)),
                         PICKS(GOLD(1000000001)),
                         PICKS(GOLD(1), GOLD(2)),
                         PICKS(PICK("", 1, "")),
                         PICKS(PICK(long_text, 1, "")),
                         PICKS(PICK("sword", 1, long_text)),
                         {many, 13}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        EXPECT(offer(ann, bad[i]), GOODS__REFUSAL__BAD_GOODS);
    EXPECT(offer(ann, PICKS(SWORD(0), GOLD(1001))), GOODS__REFUSAL__TOO_FEW_GOODS);
    EXPECT(offer(ann, PICKS(PICK("cursed", 1, ""))), GOODS__REFUSAL__GOODS_WITHHELD);
    EXPECT(offer(ann, PICKS(PICK("crown", 1, "0"))), GOODS__REFUSAL__GOODS_DIFFER);
    EXPECT(offer(ann, PICKS(PICK("sword", 9, "0"))), GOODS__REFUSAL__GOODS_DIFFER);
    EXPECT(rig_metric("handler_errors"), 0);
    EXPECT(offer(ann, PICKS(PICK("mute", 1, ""))), TYD_INVALID);
    rig.expected_errors = 2; /* the table's and the trader's */
    EXPECT_TEXT(view(ann), "2 ANN[1] BOB[]+");
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    OK(offer(ann, (picks){many, 12}));
    rig_close();
}

Test(trade, only_its_two_players_have_a_say_and_each_has_one_trade) {
    open_with(0, &bags_module);
    player *cy = JOIN("cy");
    EXPECT(invite(ann, "ann"), REFUSAL(CANNOT_TRADE_WITH));
    EXPECT(invite(ann, "nobody"), REFUSAL(CANNOT_TRADE_WITH));
    OK(invite(ann, "bob"));
    EXPECT(offer(ann, NO_PICKS), REFUSAL(NO_SUCH_TRADE));
    EXPECT(confirm(ann, 0), REFUSAL(NO_SUCH_TRADE));
    EXPECT(ACCEPT(ann), REFUSAL(TRADING_ALREADY));
    EXPECT(ACCEPT(cy), REFUSAL(NO_SUCH_TRADE));
    OK(ACCEPT(bob));
    EXPECT(offer(cy, NO_PICKS), REFUSAL(NO_SUCH_TRADE));
    EXPECT(confirm(cy, 1), REFUSAL(NO_SUCH_TRADE));
    EXPECT(CANCEL(cy), REFUSAL(NO_SUCH_TRADE));
    EXPECT(invite(ann, "cy"), REFUSAL(TRADING_ALREADY));
    OK(invite(cy, "bob"));
    EXPECT(ACCEPT(bob), REFUSAL(TRADING_ALREADY));
    expect_ending("nothing");
    EXPECT_TEXT(ending(cy), "nothing");
    rig_close();
}

Test(trade, accepting_withdraws_ones_own_invitation) {
    open_with(0, &bags_module);
    OK(invite(bob, "ann"));
    begin();
    expect_ending("CANCELLED");
    EXPECT_TEXT(view(bob), "1 BOB[] ANN[]");
    EXPECT(rig_metric("module_trades_open"), 1);
    rig_close();
}

Test(trade, ends_when_declined_cancelled_idle_or_left) {
    open_with(0, &bags_module);
    OK(invite(ann, "bob"));
    OK(CANCEL(bob));
    expect_ending("CANCELLED");
    begin();
    OK(CANCEL(ann));
    expect_ending("CANCELLED");
    OK(invite(ann, "bob"));
    pass(TYD_SEC(30));
    expect_ending("TIMED_OUT");
    EXPECT(ACCEPT(bob), REFUSAL(NO_SUCH_TRADE));
    begin();
    pass(TYD_SEC(10));
    OK(offer(ann, NO_PICKS));
    pass(TYD_SEC(39));
    expect_ending("nothing");
    pass(TYD_SEC(1));
    expect_ending("TIMED_OUT");
    begin();
    leave(bob);
    EXPECT_TEXT(ending(ann), "PARTNER_LEFT");
    bob = JOIN("bob");
    begin();
    OK(await_answer(ann, tell_login(ann, "cy")));
    EXPECT_TEXT(ending(bob), "PARTNER_LEFT");
    EXPECT(rig_metric("module_trades_abandoned"), 6);
    rig_close();
}

Test(trade, the_guest_hears_when_the_tables_node_dies_and_can_trade_again) {
    open_with(2, &bags_module);
    begin();
    OK(offer(bob, PICKS(GOLD(300))));
    OK(confirm(bob, 2));
    rig_crash(0);
    pass(TYD_SEC(10));
    EXPECT_TEXT(ending(bob), "INTERRUPTED");
    EXPECT_TEXT(bag_of(bob), "1000 bob1 bob2");
    ann = join_on(1, "ann");
    begin();
    rig_close();
}

Test(trade, has_a_pace_that_never_stops_a_cancel) {
    open_with(0, &bags_module);
    for (int i = 0; i < 5; i++) OK(invite(ann, "bob"));
    EXPECT(invite(ann, "bob"), REFUSAL(TRADING_TOO_FAST));
    OK(ACCEPT(bob));
    for (int i = 1; i < 20; i++) OK(offer(bob, NO_PICKS));
    EXPECT(offer(bob, NO_PICKS), REFUSAL(TRADING_TOO_FAST));
    OK(CANCEL(bob));
    rig_close();
}

Test(trade, starts_in_a_game_that_holds_no_goods) {
    open_with(0, NULL);
    begin();
    EXPECT(offer(ann, PICKS(GOLD(1))), GOODS__REFUSAL__GOODS_NOT_HELD);
    rig_close();
}
