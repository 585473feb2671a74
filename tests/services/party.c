#include "rig.h"
#include "tickyard/party.tyd.h"

static void open_parties(size_t nodes) {
    rig_open(
        (rig_def){.nodes = nodes, .modules = {{"party", .settings = SETTINGS({"size", "3"})}}});
}

static Party__Person *person(const char *account) {
    static Party__Person who = PARTY__PERSON__INIT;
    who.account = (char *)account;
    return &who;
}

static tyd_status act(player *self, uint16_t opcode, const char *account) {
    tyd_status status = ask(self, opcode, person(account));
    pass(TYD_MS(20));
    return status;
}

#define INVITE(who, account) act(who, PARTY_INVITE_OPCODE, account)
#define ACCEPT(who, account) act(who, PARTY_ACCEPT_OPCODE, account)

/* Such as "*ANN BOB (CY)", for a leader, a member, and one who is away. */
static const char *spelt(const Party__Roster *roster) {
    static char texts[2][256];
    static int turn;
    char *text = texts[turn ^= 1], *end = text;
    *end = '\0';
    for (size_t i = 0; roster && i < roster->n_members; i++) {
        const Party__Member *each = roster->members[i];
        end += sprintf(end, each->away_since ? "%s(%s%s)" : "%s%s%s", i ? " " : "",
                       strcmp(each->account, roster->leader) == 0 ? "*" : "", each->name);
    }
    return roster ? text : "no news";
}

static const char *news(player *self) {
    return spelt(last_push(self, ROSTER_OPCODE, &party__roster__descriptor));
}

static Party__Roster *stored(const char *account) {
    tyd_bytes reply;
    OK(call_service("party", PARTY_ADMIN_PARTY_OF_OPCODE, person(account), &reply));
    return decode_as(reply, &party__roster__descriptor);
}

static void wait_s(int seconds, player *awake[]) {
    for (; seconds > 0; seconds -= 10) {
        pass(TYD_SEC(seconds < 10 ? seconds : 10));
        for (player **each = awake; *each; each++) tell(*each, 1, NULL); /* a ping */
    }
}

#define WAIT(seconds, ...) wait_s(seconds, (player *[]){__VA_ARGS__, NULL})

static tyd_status count_keys(tyd_ctx *ctx, void *count) {
    tyd_bytes result;
    TYD_TRY(tyd_store_call(ctx, &(tyd_store_def){TYD_STORE_SCAN}, &result));
    for (tyd_entry each; tyd_store_next(&result, &each);) ++*(int *)count;
    return TYD_OK;
}

static void gather(player *ann, player *bob, player *cy) {
    OK(INVITE(ann, "bob"));
    OK(INVITE(ann, "cy"));
    OK(ACCEPT(bob, "ann"));
    OK(ACCEPT(cy, "ann"));
}

Test(party, begins_with_an_accepted_invitation_and_leaves_nothing_behind) {
    open_parties(2);
    player *ann = join_on(0, "ann"), *bob = join_on(1, "bob"), *cy = join_on(1, "cy");
    EXPECT(ACCEPT(bob, "ann"), PARTY__REFUSAL__NO_INVITATION);
    EXPECT(INVITE(ann, "ann"), PARTY__REFUSAL__CANNOT_INVITE);
    EXPECT(INVITE(ann, "dee"), PARTY__REFUSAL__CANNOT_INVITE);
    OK(INVITE(ann, "bob"));
    EXPECT_TEXT(news(ann), "");
    gather(ann, bob, cy);
    EXPECT_TEXT(
        ((Party__Invitation *)next_push(bob, INVITATION_OPCODE, &party__invitation__descriptor))
            ->from_name,
        "ANN");
    cr_assert_null(next_push(bob, INVITATION_OPCODE, &party__invitation__descriptor));
    EXPECT_TEXT(news(bob), "*ANN BOB CY");
    EXPECT_TEXT(spelt(stored("cy")), "*ANN BOB CY");

    OK(ask(ann, PARTY_LEAVE_OPCODE, NULL));
    EXPECT_TEXT(news(ann), "");
    EXPECT_TEXT(news(cy), "*BOB CY");
    OK(act(bob, PARTY_REMOVE_OPCODE, "cy"));
    EXPECT_TEXT(news(bob), "");
    EXPECT(ACCEPT(cy, "ann"), PARTY__REFUSAL__NO_INVITATION);
    int keys = 0;
    OK(run_on(0, count_keys, &keys));
    EXPECT(keys, 0);
    rig_close();
}

Test(party, only_the_leader_invites_removes_and_promotes) {
    open_parties(0);
    player *ann = JOIN("ann"), *bob = JOIN("bob"), *cy = JOIN("cy"), *dee = JOIN("dee");
    OK(INVITE(ann, "dee"));
    OK(INVITE(bob, "dee"));
    OK(INVITE(dee, "cy"));
    gather(ann, bob, cy);
    EXPECT(ACCEPT(dee, "ann"), PARTY__REFUSAL__PARTY_FULL);
    EXPECT(ACCEPT(dee, "bob"), PARTY__REFUSAL__NO_INVITATION);
    EXPECT(ACCEPT(cy, "dee"), PARTY__REFUSAL__IN_A_PARTY_ALREADY);
    EXPECT(INVITE(ann, "dee"), PARTY__REFUSAL__PARTY_FULL);
    EXPECT(INVITE(dee, "cy"), PARTY__REFUSAL__IN_A_PARTY_ALREADY);
    EXPECT(INVITE(bob, "dee"), PARTY__REFUSAL__NOT_THE_LEADER);
    EXPECT(act(bob, PARTY_REMOVE_OPCODE, "cy"), PARTY__REFUSAL__NOT_THE_LEADER);
    EXPECT(act(bob, PARTY_PROMOTE_OPCODE, "bob"), PARTY__REFUSAL__NOT_THE_LEADER);
    EXPECT(act(dee, PARTY_REMOVE_OPCODE, "cy"), PARTY__REFUSAL__NOT_IN_PARTY);
    EXPECT(act(ann, PARTY_PROMOTE_OPCODE, "dee"), PARTY__REFUSAL__NOT_A_MEMBER);
    OK(act(ann, PARTY_PROMOTE_OPCODE, "cy"));
    EXPECT_TEXT(news(bob), "ANN BOB *CY");
    rig_close();
}

Test(party, an_invitation_can_be_declined_or_lapse) {
    open_parties(0);
    player *ann = JOIN("ann"), *bob = JOIN("bob");
    OK(INVITE(ann, "bob"));
    OK(act(bob, PARTY_DECLINE_OPCODE, "ann"));
    EXPECT_TEXT(
        ((Party__Declined *)next_push(ann, DECLINED_OPCODE, &party__declined__descriptor))->by,
        "bob");
    EXPECT(ACCEPT(bob, "ann"), PARTY__REFUSAL__NO_INVITATION);
    OK(INVITE(ann, "bob"));
    WAIT(60, ann, bob);
    EXPECT(ACCEPT(bob, "ann"), PARTY__REFUSAL__NO_INVITATION);
    for (int i = 0; i < 10; i++) OK(INVITE(ann, "bob"));
    EXPECT(INVITE(ann, "bob"), PARTY__REFUSAL__PARTY_TOO_FAST);
    rig_close();
}

Test(party, a_member_whose_node_dies_is_away_and_then_comes_back) {
    open_parties(2);
    player *ann = join_on(1, "ann"), *bob = join_on(0, "bob"), *cy = join_on(0, "cy");
    gather(ann, bob, cy);
    rig_crash(1);
    WAIT(10, bob, cy);
    EXPECT_TEXT(news(bob), "(*ANN) BOB CY");
    WAIT(60, bob, cy);
    EXPECT_TEXT(news(bob), "(ANN) *BOB CY");
    ann = join_on(0, "ann");
    pass(TYD_SEC(1));
    EXPECT_TEXT(news(ann), "ANN *BOB CY");
    EXPECT_TEXT(news(cy), "ANN *BOB CY");
    rig_close();
}

Test(party, one_who_stays_away_is_dropped_but_not_while_all_are_away) {
    open_parties(0);
    player *ann = JOIN("ann"), *bob = JOIN("bob"), *cy = JOIN("cy");
    gather(ann, bob, cy);
    leave(cy);
    WAIT(595, ann, bob);
    EXPECT_TEXT(news(ann), "*ANN BOB (CY)");
    WAIT(10, ann, bob);
    EXPECT_TEXT(news(ann), "*ANN BOB");
    EXPECT_TEXT(news(JOIN("cy")), "");
    leave(ann);
    leave(bob);
    pass(TYD_HOURS(1));
    bob = JOIN("bob");
    pass(TYD_SEC(1));
    EXPECT_TEXT(news(bob), "(*ANN) BOB");
    rig_close();
}

static tyd_status rename_ann(tyd_ctx *ctx, void *name) {
    return tyd_client_login(ctx, tyd_client_find(ctx, "ann"),
                            &(tyd_login_def){"ann", .name = name});
}

Test(party, the_roster_follows_a_change_of_name) {
    open_parties(0);
    player *ann = JOIN("ann"), *bob = JOIN("bob"), *cy = JOIN("cy");
    gather(ann, bob, cy);
    OK(run_on(0, rename_ann, "Anna"));
    pass(TYD_SEC(1));
    EXPECT_TEXT(news(bob), "*Anna BOB CY");
    JOIN("ann");
    pass(TYD_SEC(1));
    EXPECT_TEXT(news(bob), "*ANN BOB CY");
    rig_close();
}

Test(party, a_change_is_heard_though_its_node_dies_untold_and_its_maker_is_never_seen_away) {
    open_parties(2);
    player *ann = join_on(1, "ann"), *bob = join_on(0, "bob"), *cy = join_on(0, "cy");
    gather(ann, bob, cy);
    OK(tyd_sim_cut(rig.nodes[1], rig.nodes[0], true));
    OK(act(ann, PARTY_REMOVE_OPCODE, "cy"));
    rig_crash(1);
    ann = join_on(0, "ann");
    WAIT(31, ann, bob, cy);
    EXPECT_TEXT(news(bob), "*ANN BOB");
    EXPECT_TEXT(news(cy), "");
    rig_close();
}

enum { CROWD = 6, NODES = 2 };
static const char *const names[CROWD] = {"a", "b", "c", "d", "e", "f"};

static size_t draw(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % bound;
}

static void play_at_random(uint64_t state, player *all[CROWD]) {
    static const uint16_t acts[] = {PARTY_INVITE_OPCODE, PARTY_INVITE_OPCODE, PARTY_INVITE_OPCODE,
                                    PARTY_ACCEPT_OPCODE, PARTY_ACCEPT_OPCODE, PARTY_ACCEPT_OPCODE,
                                    PARTY_ACCEPT_OPCODE, PARTY_REMOVE_OPCODE, PARTY_PROMOTE_OPCODE};
    for (int round = 0; round < 30; round++) {
        for (size_t i = 0; i < CROWD; i++)
            tell(all[i], acts[draw(&state, sizeof acts / sizeof *acts)],
                 person(names[draw(&state, CROWD)]));
        pass(TYD_US(draw(&state, 6000)));
        if (round == 20) {
            rig_crash(1);
            rig_start(1);
        }
        pass(TYD_SEC(1));
    }
}

Test(party, whatever_crosses_or_crashes_all_members_come_to_see_one_roster) {
    size_t members = 0;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        rig_open((rig_def){seed, .nodes = NODES, .stalls = TYD_MS(2), .log_level = TYD_LOG_ERROR,
                           .modules = {{"party", .settings = SETTINGS({"size", "3"})}}});
        tyd_sim_set_network(rig.cluster, 0, TYD_MS(1));
        player *all[CROWD];
        for (size_t i = 0; i < CROWD; i++) all[i] = join_on(i % NODES, names[i]);
        play_at_random(seed, all);
        for (size_t i = 1; i < CROWD; i += NODES) all[i] = join_on(1, names[i]);
        WAIT(70, all[0], all[1], all[2], all[3], all[4], all[5]);
        for (size_t i = 0; i < CROWD; i++) {
            const Party__Roster *own = stored(names[i]);
            EXPECT_TEXT(news(all[i]), spelt(own));
            cr_assert(own->n_members != 1 && own->n_members <= 3 && !strchr(spelt(own), '('));
            cr_assert(!own->party || strchr(spelt(own), '*'));
            for (size_t k = 0; k < own->n_members; k++)
                EXPECT_TEXT(spelt(stored(own->members[k]->account)), spelt(own));
            members += own->party != 0;
        }
        rig_close();
    }
    cr_assert(members > CROWD);
}
