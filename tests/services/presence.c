#include "rig.h"
#include "tickyard/presence.tyd.h"

#define LIST(...)                                                                           \
    (&(Presence__AccountList){PROTOBUF_C_MESSAGE_INIT(&presence__account_list__descriptor), \
                              sizeof((char *[]){__VA_ARGS__}) / sizeof(char *),             \
                              (char *[]){__VA_ARGS__}})

static void open_presence(size_t nodes) {
    rig_open((rig_def){.nodes = nodes, .modules = {{"presence"}}});
}

/* Such as "all: +ann -bob". */
static const char *spelt(const Presence__Sightings *seen) {
    static char text[256];
    if (!seen) return "nothing";
    char *end = stpcpy(text, seen->is_whole ? "all:" : "");
    for (size_t i = 0; i < seen->n_sightings; i++)
        end += sprintf(end, " %c%s", "-+"[seen->sightings[i]->is_online],
                       seen -> sightings[i] -> account);
    return text;
}

static const char *news(player *self) {
    pass(TYD_SEC(2));
    return spelt(next_push(self, SIGHTINGS_OPCODE, &presence__sightings__descriptor));
}

Test(presence, says_who_is_online_on_any_node_and_reads_nothing_for_it) {
    open_presence(2);
    player *ann = join_on(0, "ann");
    join_on(1, "bob");
    uint64_t spawned = rig_metric("actors");
    OK(ask(ann, PRESENCE_WHO_OPCODE, LIST("bob", "cy", "", "ann")));
    EXPECT_TEXT(spelt(reply_as(ann, &presence__sightings__descriptor)), " +bob -cy - +ann");
    tyd_bytes reply;
    OK(call_service("presence", PRESENCE_WHO_OPCODE, LIST("cy", "bob"), &reply));
    EXPECT_TEXT(spelt(decode_as(reply, &presence__sightings__descriptor)), " -cy +bob");
    EXPECT(rig_metric("actors"), spawned);
    rig_close();
}

Test(presence, a_follower_hears_of_comings_and_goings_and_of_a_dead_node) {
    open_presence(2);
    player *ann = join_on(0, "ann"), *bob = join_on(1, "bob");
    OK(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("bob", "cy", "bob")));
    EXPECT_TEXT(news(ann), "all: +bob -cy");
    EXPECT_TEXT(news(ann), "nothing");
    leave(bob);
    EXPECT_TEXT(news(ann), " -bob");
    join_on(1, "cy");
    EXPECT_TEXT(news(ann), " +cy");
    rig_crash(1);
    pass(TYD_SEC(8));
    EXPECT_TEXT(news(ann), " -cy");
    rig_close();
}

Test(presence, the_list_outlasts_a_login) {
    open_presence(0);
    player *ann = JOIN("ann");
    OK(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("bob", "cy")));
    OK(ask(ann, PRESENCE_UNFOLLOW_OPCODE, LIST("bob", "nobody")));
    EXPECT(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("dee", "")), PRESENCE__REFUSAL__NOT_AN_ACCOUNT);
    EXPECT_TEXT(news(JOIN("ann")), "all: -cy");
    EXPECT_TEXT(news(JOIN("bob")), "nothing");
    rig_close();
}

Test(presence, following_has_bounds) {
    open_presence(0);
    player *ann = JOIN("ann");
    char names[201][4], *all[201];
    for (int i = 0; i < 201; i++) sprintf(all[i] = names[i], "%d", i);
    Presence__AccountList list = *LIST("");
    list.accounts = all;
    list.n_accounts = 201;
    EXPECT(ask(ann, PRESENCE_WHO_OPCODE, &list), PRESENCE__REFUSAL__TOO_MANY_ACCOUNTS);
    list.n_accounts = 200;
    OK(ask(ann, PRESENCE_FOLLOW_OPCODE, &list));
    EXPECT(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("one more")),
           PRESENCE__REFUSAL__TOO_MANY_ACCOUNTS);
    for (int i = 2; i < 20; i++) OK(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("7")));
    EXPECT(ask(ann, PRESENCE_FOLLOW_OPCODE, LIST("7")), PRESENCE__REFUSAL__FOLLOWING_TOO_FAST);
    rig_close();
}
