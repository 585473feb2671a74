#include "bags.h"
#include "tickyard/accounts.tyd.h"
#include "tickyard/mail.tyd.h"

#define REFUSAL(name) MAIL__REFUSAL__##name
#define KEEP TYD_SEC(30)

static player *ann, *bob;

static void open_with(size_t nodes, const char *per_minute, const tyd_module_def *game) {
    static tyd_setting settings[] = {{"keep_seconds", "30"}, {"letters_per_minute"}};
    settings[1].value = per_minute;
    tyd_load_def module = {"mail", .settings = TYD_LIST(settings)};
    rig_open((rig_def){.nodes = nodes, .modules = {module, {.module = game}}});
    ann = join_on(0, "ann");
    bob = join_on(nodes > 1, "bob");
}

static void open_mail(size_t nodes) {
    open_with(nodes, "100", &bags_module);
}

static Mail__Draft draft_of(char *to, picks given) {
    static uint64_t last_id;
    Mail__Draft draft = MAIL__DRAFT__INIT;
    draft.id = ++last_id;
    draft.to = to;
    draft.subject = "Hello";
    draft.picks = given.items;
    draft.n_picks = given.count;
    return draft;
}

static tyd_status write_to(player *self, char *to, picks given) {
    Mail__Draft draft = draft_of(to, given);
    return ask(self, MAIL_SEND_OPCODE, &draft);
}

static tyd_status name_letter(player *self, uint16_t opcode, uint64_t id) {
    Mail__LetterId letter = MAIL__LETTER_ID__INIT;
    letter.id = id;
    return ask(self, opcode, &letter);
}

#define DO(self, rpc, id) name_letter(self, MAIL_##rpc##_OPCODE, id)

static const Mail__Letters *page_before(player *self, uint64_t id) {
    Mail__LetterQuery query = MAIL__LETTER_QUERY__INIT;
    query.before = id;
    OK(ask(self, MAIL_LIST_OPCODE, &query));
    return reply_as(self, &mail__letters__descriptor);
}

/* Such as "2 back from BOB[ann1 7], 1 read from ANN[], ". */
static const char *box_of(player *self) {
    static char text[1024];
    pass(TYD_MS(20));
    const Mail__Letters *page = page_before(self, 0);
    char *end = stpcpy(text, "");
    for (size_t i = 0; i < page->n_letters; i++) {
        const Mail__Letter *each = page->letters[i];
        end += sprintf(end, "%d%s%s from %s[%s], ", (int)each->id, each->is_read ? " read" : "",
                       each->is_returned ? " back" : "", each->from_name,
                       goods_spelt(each->goods, each->n_goods));
    }
    return text;
}

/* The letters, the unread, those with goods, and the subject of one that has arrived. */
static const char *news(player *self) {
    static char text[256];
    const Mail__MailNews *last = last_push(self, MAIL_NEWS_OPCODE, &mail__mail_news__descriptor);
    if (!last) return "nothing";
    sprintf(text, "%u %u %u %s", last->letters, last->unread, last->with_goods,
            last->has_arrived_case ? last->arrived->subject : "-");
    return text;
}

static tyd_status reward(player *self, Bags__Prize prize) {
    prize.base = (Bags__Prize)BAGS__PRIZE__INIT.base;
    return ask(self, BAGS_REWARD_OPCODE, &prize);
}

Test(mail, carries_goods_to_an_absent_player_who_is_told_at_login) {
    open_mail(2);
    EXPECT_TEXT(news(bob), "0 0 0 -");
    OK(write_to(ann, "bob", NO_PICKS));
    EXPECT_TEXT(news(bob), "1 1 0 Hello");
    leave(bob);
    OK(write_to(ann, "bob", PICKS(SWORD(0), GOLD(7))));
    EXPECT_TEXT(bag_of(ann), "993 ann2");
    bob = join_on(1, "bob");
    EXPECT_TEXT(news(bob), "2 2 1 -");
    EXPECT_TEXT(box_of(bob), "2 from ANN[ann1 7], 1 from ANN[], ");
    EXPECT(DO(ann, CLAIM, 2), REFUSAL(NO_SUCH_LETTER));
    EXPECT(DO(bob, DISCARD, 2), REFUSAL(LETTER_HAS_GOODS));
    OK(DO(bob, CLAIM, 2));
    EXPECT(DO(bob, CLAIM, 2), REFUSAL(NOTHING_TO_CLAIM));
    EXPECT_TEXT(bag_of(bob), "1007 bob1 bob2 ann1");
    OK(DO(bob, MARK_READ, 1));
    OK(DO(bob, DISCARD, 2));
    EXPECT_TEXT(news(bob), "1 0 0 -");
    EXPECT_TEXT(box_of(bob), "1 read from ANN[], ");
    EXPECT(rig_metric("module_letters_sent"), 2);
    EXPECT(rig_metric("module_letters_claimed"), 1);
    rig_close();
}

Test(mail, a_draft_goes_once_even_after_a_crash) {
    open_mail(2);
    Mail__Draft draft = draft_of("bob", PICKS(GOLD(7)));
    OK(ask(ann, MAIL_SEND_OPCODE, &draft));
    rig_crash(0);
    pass(TYD_SEC(10));
    ann = join_on(1, "ann");
    OK(ask(ann, MAIL_SEND_OPCODE, &draft));
    draft.text = "Another";
    EXPECT(ask(ann, MAIL_SEND_OPCODE, &draft), REFUSAL(DRAFT_ID_USED));
    EXPECT_TEXT(bag_of(ann), "993 ann1 ann2");
    EXPECT_TEXT(box_of(bob), "1 from ANN[7], ");
    rig_close();
}

Test(mail, a_refusal_moves_nothing) {
    open_mail(0);
    EXPECT(write_to(ann, "bob", PICKS(SWORD(0), GOLD(1001))), GOODS__REFUSAL__TOO_FEW_GOODS);
    EXPECT(write_to(ann, "bob", PICKS(GOLD(1), GOLD(1))), GOODS__REFUSAL__BAD_GOODS);
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    OK(write_to(ann, "bob", PICKS(GOLD(7), SWORD(1), SWORD(0))));
    EXPECT(DO(bob, CLAIM, 1), GOODS__REFUSAL__NO_ROOM_FOR_GOODS);
    EXPECT_TEXT(bag_of(bob), "1000 bob1 bob2");
    EXPECT_TEXT(box_of(bob), "1 from ANN[7 ann2 ann1], ");
    rig_close();
}

Test(mail, naming_nobody_takes_no_goods_and_loads_no_mailbox) {
    open_mail(0);
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    uint64_t actors = rig_metric("actors");
    char *names[] = {"nobody", "", "ann", "BOB", (char[57]){0}};
    memset(names[4], 'x', 56);
    for (size_t i = 0; i < 5; i++)
        EXPECT(write_to(ann, names[i], PICKS(GOLD(7))), REFUSAL(NO_SUCH_RECIPIENT));
    EXPECT(rig_metric("actors"), actors);
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    rig_close();
}

Test(mail, reaches_an_account_that_is_older_than_the_module_and_works_with_no_holder) {
    rig_open((rig_def){.nodes = 1, .modules = {{"accounts"}}});
    player *guest = connect_to(0);
    OK(ask(guest, ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL));
    const Accounts__Session *session = reply_as(guest, &accounts__session__descriptor);
    rig_stop(0);
    rig.def.modules[1].path = "mail";
    rig_start(0);
    ann = JOIN("ann");
    EXPECT(write_to(ann, "eve", NO_PICKS), REFUSAL(NO_SUCH_RECIPIENT));
    EXPECT(write_to(ann, session->account, PICKS(GOLD(1))), GOODS__REFUSAL__GOODS_NOT_HELD);
    OK(write_to(ann, session->account, NO_PICKS));
    Accounts__Token token = ACCOUNTS__TOKEN__INIT;
    token.token = session->token;
    OK(ask(guest = connect_to(0), ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE, &token));
    EXPECT_TEXT(news(guest), "1 1 0 -");
    rig_close();
}

Test(mail, goods_come_back_once_and_then_wait_for_good) {
    open_mail(0);
    OK(write_to(ann, "bob", PICKS(SWORD(0))));
    OK(write_to(ann, "bob", NO_PICKS));
    pass(TYD_SEC(5));
    OK(write_to(ann, "bob", PICKS(GOLD(7))));
    OK(write_to(ann, "bob", PICKS(GOLD(8))));
    EXPECT(DO(bob, SEND_BACK, 2), REFUSAL(CANNOT_SEND_BACK));
    OK(DO(bob, SEND_BACK, 4));
    pass(KEEP - TYD_SEC(4));
    EXPECT_TEXT(box_of(bob), "3 from ANN[7], ");
    leave(ann);
    leave(bob);
    pass(TYD_DAYS(400));
    ann = JOIN("ann");
    EXPECT_TEXT(box_of(ann), "3 back from BOB[7], 2 back from BOB[ann1], 1 back from BOB[8], ");
    EXPECT_TEXT(box_of(JOIN("bob")), "");
    EXPECT(DO(ann, SEND_BACK, 2), REFUSAL(CANNOT_SEND_BACK));
    for (uint64_t id = 1; id <= 3; id++) OK(DO(ann, CLAIM, id));
    EXPECT_TEXT(bag_of(ann), "1000 ann2 ann1");
    EXPECT_TEXT(box_of(ann), "");
    EXPECT(rig_metric("module_letters_returned"), 3);
    rig_close();
}

Test(mail, the_games_letter_is_part_of_its_transaction_and_lasts_until_claimed) {
    open_mail(0);
    EXPECT(reward(ann, (Bags__Prize){.to = "bob", 5, .is_undone = true}), TYD_REFUSED);
    EXPECT(reward(ann, (Bags__Prize){.to = "bob", 0}), GOODS__REFUSAL__BAD_GOODS);
    EXPECT_TEXT(news(bob), "0 0 0 -");
    OK(reward(ann, (Bags__Prize){.to = "bob", 6}));
    EXPECT_TEXT(news(bob), "1 1 1 Well done");
    pass(KEEP + TYD_SEC(1));
    EXPECT(DO(bob, SEND_BACK, 1), REFUSAL(CANNOT_SEND_BACK));
    OK(DO(bob, CLAIM, 1));
    EXPECT_TEXT(box_of(bob), "1 read from The king[], ");
    pass(KEEP + TYD_SEC(1));
    EXPECT_TEXT(box_of(bob), "");
    EXPECT_TEXT(bag_of(bob), "1006 bob1 bob2");
    rig_close();
}

Test(mail, give_may_post_to_the_mailbox_that_is_being_claimed_from) {
    open_mail(0);
    OK(write_to(ann, "bob", PICKS(PICK("crate", 9, ""))));
    OK(DO(bob, CLAIM, 1));
    EXPECT_TEXT(box_of(bob), "2 from The king[9], 1 read from ANN[], ");
    rig_close();
}

Test(mail, a_full_mailbox_refuses_players_keeps_rewards_waiting_and_takes_returns) {
    open_mail(0);
    OK(write_to(bob, "ann", PICKS(SWORD(0))));
    for (int i = 0; i < 99; i++) OK(reward(ann, (Bags__Prize){.to = "bob", 1}));
    OK(write_to(ann, "bob", NO_PICKS));
    EXPECT(write_to(ann, "bob", PICKS(GOLD(7))), REFUSAL(MAILBOX_FULL));
    EXPECT_TEXT(bag_of(ann), "1000 ann1 ann2");
    for (int i = 0; i < 100; i++) OK(reward(ann, (Bags__Prize){.to = "bob", 1}));
    EXPECT(reward(ann, (Bags__Prize){.to = "bob", 1}), TYD_FULL);
    OK(DO(ann, SEND_BACK, 1));
    EXPECT_TEXT(news(bob), "201 201 200 Hello");
    OK(reward(ann, (Bags__Prize){.to = "bob", 77, .is_sent = true}));
    EXPECT_TEXT(news(bob), "nothing");
    OK(DO(bob, CLAIM, 201));
    OK(DO(bob, DISCARD, 100));
    pass(TYD_SEC(2));
    EXPECT_TEXT(news(bob), "200 200 200 Well done");
    rig.expected_errors = 3; /* both ends of the call, and the first try of the send */

    size_t listed = 0;
    for (const Mail__Letters *page = NULL; !page || page->has_more; listed += page->n_letters) {
        page = page_before(bob, page ? page->letters[19]->id : 0);
        EXPECT(page->n_letters, 20);
    }
    EXPECT(listed, 200);
    rig_close();
}

Test(mail, a_sender_has_20_letters_in_one_box_and_50_unclaimed_parcels) {
    open_mail(0);
    char *others[] = {"bob", "cy", "dee"};
    JOIN("cy");
    JOIN("dee");
    for (int i = 0; i < 50; i++, pass(TYD_MS(100)))
        OK(write_to(ann, others[i / 20], PICKS(GOLD(1))));
    EXPECT(write_to(ann, "bob", NO_PICKS), REFUSAL(MAILBOX_FULL));
    OK(write_to(ann, "dee", NO_PICKS));
    OK(DO(bob, SEND_BACK, 1));
    pass(TYD_MS(10));
    EXPECT(write_to(ann, "dee", PICKS(GOLD(1))), REFUSAL(TOO_MANY_PARCELS));
    OK(DO(ann, CLAIM, 1));
    OK(DO(bob, CLAIM, 2));
    pass(TYD_MS(10));
    for (int i = 0; i < 2; i++) OK(write_to(ann, "dee", PICKS(GOLD(1))));
    EXPECT(write_to(ann, "dee", PICKS(GOLD(1))), REFUSAL(TOO_MANY_PARCELS));
    rig_close();
}

Test(mail, the_pace_outlasts_a_login_and_spares_a_repeat) {
    open_with(0, "2", NULL);
    Mail__Draft draft = draft_of("bob", NO_PICKS);
    OK(ask(ann, MAIL_SEND_OPCODE, &draft));
    OK(write_to(ann, "bob", NO_PICKS));
    ann = JOIN("ann");
    EXPECT(write_to(ann, "bob", NO_PICKS), REFUSAL(MAILING_TOO_FAST));
    OK(ask(ann, MAIL_SEND_OPCODE, &draft));
    pass(TYD_SEC(60));
    ann = JOIN("ann");
    OK(write_to(ann, "bob", NO_PICKS));
    for (int i = 1; i < 50; i++) EXPECT(DO(ann, MARK_READ, 1), REFUSAL(NO_SUCH_LETTER));
    EXPECT(DO(ann, MARK_READ, 1), REFUSAL(MAILING_TOO_FAST));
    rig_close();
}

static char *repeated(char *text, const char *character, int count) {
    char *end = text;
    while (count-- > 0) end = stpcpy(end, character);
    return text;
}

Test(mail, texts_are_bounded_in_characters_and_must_show) {
    open_mail(0);
    char subject[200], text[1600];
    char *bad[][2] = {{"", ""},
                      {"\u200b", ""},
                      {"two\nlines", ""},
                      {"Hi", "\x1b[2J"},
                      {repeated(subject, "界", 61), ""},
                      {"Hi", repeated(text, "界", 501)}};
    Mail__Draft draft = draft_of("bob", NO_PICKS);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        draft.subject = bad[i][0];
        draft.text = bad[i][1];
        EXPECT(ask(ann, MAIL_SEND_OPCODE, &draft), REFUSAL(BAD_LETTER));
    }
    draft.subject = repeated(subject, "界", 60);
    draft.text = repeated(text, "界", 500);
    OK(ask(ann, MAIL_SEND_OPCODE, &draft));
    EXPECT_TEXT(page_before(bob, 0)->letters[0]->text, text);
    draft.id = 0;
    EXPECT(ask(ann, MAIL_SEND_OPCODE, &draft), REFUSAL(BAD_LETTER));
    rig_close();
}
