#include "rig.h"
#include "tickyard/chat.tyd.h"
#include "tickyard/party.tyd.h"

#define WORLD CHAT__AUDIENCE__WORLD, ""
#define PARTY CHAT__AUDIENCE__PARTY, ""
#define TO(account) CHAT__AUDIENCE__PRIVATE, account
#define IN(channel) CHAT__AUDIENCE__CHANNEL, channel

static void open_chat(size_t nodes) {
    rig_open((rig_def){.nodes = nodes, .modules = {{"chat"}, {"party"}}});
}

static Chat__Speech *speech(Chat__Audience audience, char *to, const char *text) {
    static Chat__Speech said = CHAT__SPEECH__INIT;
    said.audience = audience;
    said.to = to;
    said.text = (char *)text;
    return &said;
}

#define SAY(who, ...) ask(who, CHAT_SAY_OPCODE, speech(__VA_ARGS__))

/* All since the last time, such as "ANN: hi|BOB: ho|". */
static const char *heard(player *self) {
    static char all[2048];
    char *end = all;
    *end = '\0';
    for (const Chat__Line *line; (line = next_push(self, LINE_OPCODE, &chat__line__descriptor));)
        end += sprintf(end, "%s: %s|", line->from_name, line->text);
    return all;
}

/* A chat's Person and a party's are the same on the wire. */
static tyd_status ask_about(player *self, uint16_t opcode, char *account) {
    Chat__Person who = CHAT__PERSON__INIT;
    who.account = account;
    return ask(self, opcode, &who);
}

typedef struct {
    const char *account;
    uint16_t opcode;
    const ProtobufCMessage *request;
} order;

static tyd_status give_order(tyd_ctx *ctx, void *data) {
    const order *self = data;
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, self->request, &body));
    return tyd_call_to(ctx, "chat_member", tyd_text(self->account), self->opcode, body, NULL);
}

static tyd_status set_membership(uint16_t opcode, const char *account, char *channel,
                                 char *former) {
    Chat__Membership wanted = CHAT__MEMBERSHIP__INIT;
    wanted.channel = channel;
    wanted.in_place_of = former;
    tyd_status status = run_on(0, give_order, &(order){account, opcode, &wanted.base});
    pass(TYD_MS(20));
    return status;
}

#define ADMIT(...) set_membership(CHAT_MEMBER_ADMIT_OPCODE, __VA_ARGS__)

Test(chat, each_audience_hears_its_own_lines_across_nodes) {
    open_chat(2);
    player *ann = join_on(0, "ann"), *bob = join_on(1, "bob"), *cy = join_on(1, "cy");
    EXPECT(SAY(ann, PARTY, "anyone?"), CHAT__REFUSAL__NOT_IN_CHANNEL);
    EXPECT(SAY(ann, TO("dee"), "hi"), CHAT__REFUSAL__NOBODY_THERE);
    OK(ask_about(ann, PARTY_INVITE_OPCODE, "bob"));
    pass(TYD_MS(20));
    OK(ask_about(bob, PARTY_ACCEPT_OPCODE, "ann"));
    pass(TYD_MS(20));
    OK(SAY(ann, WORLD, " all "));
    OK(SAY(ann, PARTY, "us"));
    OK(SAY(ann, TO("cy"), "you"));
    OK(SAY(ann, TO("ann"), "me"));
    EXPECT_TEXT(heard(ann), "ANN: all|ANN: us|ANN: you|ANN: me|");
    EXPECT_TEXT(heard(bob), "ANN: all|ANN: us|");
    EXPECT_TEXT(heard(cy), "ANN: all|ANN: you|");

    bob = join_on(0, "bob");
    OK(SAY(bob, PARTY, "back"));
    EXPECT_TEXT(heard(ann), "BOB: back|");
    OK(ask(bob, PARTY_LEAVE_OPCODE, NULL));
    EXPECT(SAY(bob, PARTY, "still here?"), CHAT__REFUSAL__NOT_IN_CHANNEL);
    rig_close();
}

Test(chat, it_works_without_the_other_services) {
    rig_open((rig_def){.modules = {{"chat"}}});
    player *ann = JOIN("ann");
    EXPECT(SAY(ann, PARTY, "anyone?"), CHAT__REFUSAL__NOT_IN_CHANNEL);
    OK(SAY(ann, WORLD, "hi"));
    OK(call_service("chat", CHAT_ADMIN_ANNOUNCE_OPCODE, speech(WORLD, "news"), NULL));
    EXPECT_TEXT(heard(ann), "ANN: hi|: news|");
    rig_close();
}

Test(chat, a_block_holds_on_every_channel_and_after_a_login_and_is_not_told) {
    open_chat(0);
    player *ann = JOIN("ann"), *troll = JOIN("troll");
    OK(ask_about(ann, CHAT_BLOCK_OPCODE, "troll"));
    OK(SAY(troll, WORLD, "boo"));
    EXPECT_TEXT(heard(ann), "");
    ann = JOIN("ann");
    OK(SAY(troll, TO("ann"), "psst"));
    EXPECT_TEXT(heard(ann), "");
    EXPECT_TEXT(heard(troll), "TROLL: boo|TROLL: psst|");
    OK(ask(ann, CHAT_GET_PREFERENCES_OPCODE, NULL));
    EXPECT_TEXT(((Chat__Preferences *)reply_as(ann, &chat__preferences__descriptor))->blocked[0],
                "troll");
    OK(ask_about(ann, CHAT_UNBLOCK_OPCODE, "troll"));
    OK(SAY(troll, TO("ann"), "sorry"));
    EXPECT_TEXT(heard(ann), "TROLL: sorry|");
    EXPECT(ask_about(ann, CHAT_BLOCK_OPCODE, ""), CHAT__REFUSAL__NOBODY_THERE); /* the game */
    rig_close();
}

Test(chat, only_the_game_admits_to_its_channels) {
    open_chat(0);
    OK(ADMIT("bob", "realm/1", ""));
    player *ann = JOIN("ann"), *bob = JOIN("bob");
    EXPECT(ask(ann, CHAT_MEMBER_ADMIT_OPCODE, NULL), TYD_UNKNOWN_OPCODE);
    EXPECT(SAY(ann, IN("realm/1"), "hi"), CHAT__REFUSAL__NOT_IN_CHANNEL);
    OK(ADMIT("ann", "guild/7", ""));
    OK(ADMIT("ann", "realm/1", "realm/"));
    OK(SAY(ann, IN("realm/1"), "hi"));
    EXPECT_TEXT(heard(bob), "ANN: hi|");
    OK(ADMIT("ann", "realm/2", "realm/"));
    OK(SAY(bob, IN("realm/1"), "gone?"));
    OK(SAY(ann, IN("guild/7"), "here"));
    EXPECT_TEXT(heard(ann), "ANN: hi|ANN: here|");
    OK(set_membership(CHAT_MEMBER_EXPEL_OPCODE, "ann", "guild/7", ""));
    EXPECT(SAY(ann, IN("guild/7"), "here"), CHAT__REFUSAL__NOT_IN_CHANNEL);

    EXPECT(ADMIT("ann", "", ""), CHAT__REFUSAL__BAD_CHANNEL);
    for (char name[] = "a"; name[0] < 'a' + 15; name[0]++) OK(ADMIT("ann", name, ""));
    EXPECT(ADMIT("ann", "z", ""), CHAT__REFUSAL__CHAT_LIST_FULL);
    rig_close();
}

Test(chat, a_mute_lapses) {
    open_chat(0);
    player *ann = JOIN("ann");
    Chat__Mute mute = CHAT__MUTE__INIT;
    mute.until = TYD_SIM_FIRST_WALL_TIME / TYD_SEC(1) + 30;
    OK(run_on(0, give_order, &(order){"ann", CHAT_MEMBER_SET_MUTE_OPCODE, &mute.base}));
    EXPECT(SAY(ann, WORLD, "hi"), CHAT__REFUSAL__MUTED);
    ann = JOIN("ann");
    EXPECT(SAY(ann, WORLD, "hi"), CHAT__REFUSAL__MUTED);
    pass(TYD_SEC(30));
    OK(SAY(ann, WORLD, "hi"));
    rig_close();
}

Test(chat, lines_are_counted_in_characters_and_must_show) {
    open_chat(0);
    player *ann = JOIN("ann");
    char longest[3 * 201 + 1], *end = longest;
    for (int i = 0; i < 201; i++) end = stpcpy(end, "好");
    const char *const bad[] = {longest, "",         " \u3000",          "\u200b\u3164",
                               "a\nb",  "a\x1b[0m", "\u202eolleh\u202c"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert(SAY(ann, WORLD, bad[i]) == CHAT__REFUSAL__BAD_LINE, "line %zu", i);
    const char *const good[] = {longest + 3, "👩\u200d🚀", "❤\ufe0f", "می\u200cخواهم", "\U0001fae9"};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        OK(SAY(ann, WORLD, good[i]));
        EXPECT_TEXT(((Chat__Line *)next_push(ann, LINE_OPCODE, &chat__line__descriptor))->text,
                    good[i]);
    }
    rig_close();
}

Test(chat, each_speaker_has_a_pace_and_so_has_the_world) {
    rig_open((rig_def){.cores = 1, .modules = {{"chat"}}});
    player *all[] = {JOIN("ann"), JOIN("bob"), JOIN("cy")}, *late = JOIN("dee");
    for (int i = 0; i < 15; i++) OK(SAY(all[i / 5], WORLD, "hi"));
    EXPECT(SAY(all[0], TO("bob"), "hi"), CHAT__REFUSAL__SPEAKING_TOO_FAST);
    EXPECT(SAY(late, WORLD, "hi"), CHAT__REFUSAL__WORLD_IS_BUSY);
    OK(SAY(late, TO("bob"), "hi"));
    pass(TYD_SEC(2));
    OK(SAY(all[0], WORLD, "hi"));
    EXPECT(SAY(all[0], WORLD, "hi"), CHAT__REFUSAL__SPEAKING_TOO_FAST);
    rig_close();
}

Test(chat, one_who_logs_in_while_the_store_is_down_is_heard_once_it_is_back) {
    rig_open((rig_def){.modules = {{"chat"}, {"party"}, {"presence"}}, .log_level = TYD_LOG_ERROR});
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_DOWN, 0);
    player *ann = JOIN("ann");
    pass(TYD_SEC(3));
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, 0);
    pass(TYD_SEC(10));
    rig.expected_errors = rig_metric("handler_errors");
    OK(SAY(JOIN("bob"), WORLD, "hi"));
    EXPECT_TEXT(heard(ann), "BOB: hi|");
    cr_assert(next_push(ann, ROSTER_OPCODE, &party__roster__descriptor));
    rig_close();
}

Test(chat, those_who_have_logged_in_before_it_is_loaded_hear_too) {
    rig_open((rig_def){0});
    player *ann = JOIN("ann"), *bob = JOIN("bob");
    tyd_runtime *runtime = tyd_sim_runtime(rig.nodes[0]);
    OK(tyd_runtime_load(runtime, &(tyd_load_def){"chat"}, NULL));
    OK(tyd_runtime_load(runtime, &(tyd_load_def){"party"}, NULL));
    pass(TYD_MS(20));
    OK(SAY(ann, WORLD, "hi"));
    EXPECT_TEXT(heard(bob), "ANN: hi|");
    OK(ask_about(ann, PARTY_INVITE_OPCODE, "bob"));
    cr_assert(next_push(bob, INVITATION_OPCODE, &party__invitation__descriptor));
    rig_close();
}

Test(chat, an_account_that_spells_the_key_of_another_does_not_hear_its_lines) {
    open_chat(0);
    char number[32];
    sprintf(number, "%lld", (long long)tyd_key_of(tyd_text("ann")));
    player *ann = JOIN("ann"), *namesake = JOIN(number);
    OK(SAY(JOIN("bob"), TO("ann"), "psst"));
    EXPECT_TEXT(heard(ann), "BOB: psst|");
    EXPECT_TEXT(heard(namesake), "");
    rig_close();
}

Test(chat, a_wave_of_logins_waits_for_room_at_the_store) {
    rig_open(
        (rig_def){.cores = 1, .modules = {{"chat"}, {"party"}, {"presence"}}, .store_requests = 8});
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, TYD_MS(5));
    player *last = NULL;
    for (int i = 0; i < 100; i++) {
        char account[16];
        sprintf(account, "p%d", i);
        tell_login(last = connect_to(0), account);
    }
    pass(TYD_SEC(1));
    EXPECT(rig_metric("actors_failed"), 0);
    OK(SAY(last, WORLD, "hi"));
    rig_close();
}

static const char *const crowd[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
enum { CROWD = sizeof crowd / sizeof *crowd };

static tyd_status mute_all(tyd_ctx *ctx, void *unused) {
    Chat__Mute mute = CHAT__MUTE__INIT;
    mute.until = -1;
    for (size_t i = 0; i < CROWD; i++)
        TYD_TRY(chat_member_set_mute_send_to(ctx, "chat_member", tyd_text(crowd[i]), &mute));
    return TYD_OK;
}

Test(chat, a_mute_holds_though_its_node_dies_before_it_can_tell) {
    rig_open((rig_def){.nodes = 2, .modules = {{"chat"}}, .log_level = TYD_LOG_ERROR});
    player *all[CROWD];
    for (size_t i = 0; i < CROWD; i++) all[i] = join_on(0, crowd[i]);
    OK(tyd_sim_cut(rig.nodes[1], rig.nodes[0], true));
    OK(run_on(1, mute_all, NULL)); /* which reaches those whose keys are there */
    pass(TYD_MS(100));
    rig_crash(1);
    pass(TYD_SEC(20));
    int muted = 0;
    for (size_t i = 0; i < CROWD; i++) {
        OK(ask(all[i], CHAT_GET_PREFERENCES_OPCODE, NULL));
        const Chat__Preferences *saved = reply_as(all[i], &chat__preferences__descriptor);
        EXPECT(SAY(all[i], WORLD, "hi"), saved->muted_until ? CHAT__REFUSAL__MUTED : TYD_OK);
        muted += saved->muted_until != 0;
    }
    cr_assert(muted > 0);
    rig_close();
}
