#include "rig.h"
#include "tickyard/accounts.tyd.h"

#define CHEAP_HASHES       \
    {"hash_kib", "8"}, {   \
        "hash_passes", "1" \
    }
#define FIRST_SECOND (TYD_SIM_FIRST_WALL_TIME / TYD_SEC(1))
#define DAY INT64_C(86400)
#define PASSWORD "correct horse"

static void open_accounts(size_t nodes) {
    rig_open(
        (rig_def){.nodes = nodes, .modules = {{"accounts", .settings = SETTINGS(CHEAP_HASHES)}}});
}

static Accounts__Credentials *credentials(const char *name, const char *password) {
    static Accounts__Credentials given = ACCOUNTS__CREDENTIALS__INIT;
    given.name = (char *)name;
    given.password = (char *)password;
    return &given;
}

static tyd_status try_to_register(const char *name, const char *password) {
    return ask(connect_to(0), ACCOUNTS_REGISTER_OPCODE, credentials(name, password));
}

static tyd_status try_password(const char *name, const char *password) {
    return ask(connect_to(0), ACCOUNTS_LOG_IN_OPCODE, credentials(name, password));
}

static tyd_status show_token(player *self, const char *token) {
    Accounts__Token given = ACCOUNTS__TOKEN__INIT;
    given.token = (char *)token;
    return ask(self, ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE, &given);
}

static Accounts__Session *session_after(player *self, uint16_t opcode, const void *request) {
    OK(ask(self, opcode, request));
    return reply_as(self, &accounts__session__descriptor);
}

static Accounts__Session *sign_up(player *self, const char *name) {
    return session_after(self, ACCOUNTS_REGISTER_OPCODE, credentials(name, PASSWORD));
}

static Accounts__Session *log_in(player *self, const char *name) {
    return session_after(self, ACCOUNTS_LOG_IN_OPCODE, credentials(name, PASSWORD));
}

static tyd_status set_ban(char *account, int64_t until) {
    Accounts__Ban ban = ACCOUNTS__BAN__INIT;
    ban.account = account;
    ban.until = until;
    ban.reason = "cheating";
    return call_service("accounts", ACCOUNTS_ADMIN_SET_BAN_OPCODE, &ban, NULL);
}

static tyd_status ask_about(uint16_t opcode, char *account, char *name) {
    Accounts__Profile profile = ACCOUNTS__PROFILE__INIT;
    profile.account = account;
    profile.name = name;
    return call_service("accounts", opcode, &profile, NULL);
}

static void set_clock(int64_t seconds) {
    tyd_sim_set_wall_time(rig.nodes[0], TYD_SEC(FIRST_SECOND + seconds));
}

Test(accounts, an_account_keeps_its_id_on_any_node_and_has_one_client) {
    open_accounts(2);
    player *first = connect_to(0), *second = connect_to(1);
    Accounts__Session *made = sign_up(first, "Ann"), *again = log_in(second, " aNN ");
    EXPECT_TEXT(again->account, made->account);
    EXPECT_TEXT(again->name, "Ann");
    cr_assert(!again->is_guest && strcmp(again->token, made->token) != 0);
    cr_assert(is_closed(first) && !is_closed(second));
    EXPECT(ask(second, ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL),
           ACCOUNTS__REFUSAL__LOGGED_IN_ALREADY);
    rig_crash(1);
    pass(TYD_SEC(8));
    OK(show_token(connect_to(0), made->token));
    rig_close();
}

Test(accounts, nothing_but_a_login_is_open_to_a_stranger) {
    open_accounts(0);
    static const uint16_t closed[] = {ACCOUNTS_UPGRADE_OPCODE, ACCOUNTS_UPGRADE_WITH_TICKET_OPCODE,
                                      ACCOUNTS_CHANGE_PASSWORD_OPCODE, ACCOUNTS_LOG_OUT_OPCODE,
                                      ACCOUNTS_FIND_OPCODE};
    player *stranger = connect_to(0), *ann = connect_to(0);
    for (size_t i = 0; i < sizeof closed / sizeof *closed; i++)
        EXPECT(ask(stranger, closed[i], NULL), TYD_NOT_LOGGED_IN);
    sign_up(ann, "Ann");
    for (uint16_t opcode = ACCOUNTS_FIND_OPCODE + 1; opcode < 640; opcode++)
        EXPECT(ask(ann, opcode, NULL), TYD_UNKNOWN_OPCODE);
    rig_close();
}

Test(accounts, names_are_counted_in_characters_and_must_show) {
    open_accounts(0);
    static const char *const good[][2] = {
        {"一二三四五六七八九十一二三四五六七八九十一二三四", NULL},
        {"  Sir \u3000 Lancelot\t", "Sir Lancelot"},
        {"Zoe\u0308", "Zoë"},
        {"ผู้เล่น", NULL},
        {"🐺", NULL}};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++)
        EXPECT_TEXT(sign_up(connect_to(0), good[i][0])->name, good[i][good[i][1] != NULL]);
    static const char *const bad[] = {"",
                                      " ",
                                      "\u3164",
                                      "\u200b",
                                      "\u2800",
                                      "A\u200bnn",
                                      "\u202eAnn\u202c",
                                      "A\nB",
                                      "A\x7f",
                                      "\u0301",
                                      "a\u0334\u0335\u0336\u0337\u0338",
                                      "1234567890123456789012345"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_assert(try_to_register(bad[i], PASSWORD) == ACCOUNTS__REFUSAL__BAD_NAME, "name %zu", i);
    static const char *const taken[] = {"ZOË", "ｚｏë", "sir  lancelot"};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        EXPECT(try_to_register(taken[i], PASSWORD), ACCOUNTS__REFUSAL__NAME_TAKEN);
    rig_close();
}

Test(accounts, a_password_has_8_to_128_characters_however_its_accents_are_typed) {
    open_accounts(0);
    char longest[4 * 129 + 1], *end = longest;
    for (int i = 0; i < 129; i++) end = stpcpy(end, "🔑");
    EXPECT(try_to_register("Ann", "1234567"), ACCOUNTS__REFUSAL__BAD_PASSWORD);
    EXPECT(try_to_register("Ann", longest), ACCOUNTS__REFUSAL__BAD_PASSWORD);
    OK(try_to_register("Ann", longest + 4));
    OK(try_password("Ann", longest + 4));
    EXPECT(try_password("Ann", longest + 8), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    OK(try_to_register("Bob", "cafe\u0301 noir"));
    OK(try_password("Bob", "café noir"));
    EXPECT(try_password("Bob", "café noir "), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    EXPECT(try_password("Bob", ""), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    rig_close();
}

Test(accounts, of_those_who_want_one_name_at_once_one_gets_it) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        rig_open((rig_def){seed, .nodes = 2, .stalls = TYD_MS(2),
                           .modules = {{"accounts", .settings = SETTINGS(CHEAP_HASHES)}}});
        player *rivals[6];
        for (size_t i = 0; i < 6; i++)
            tell(rivals[i] = connect_to(i % 2), ACCOUNTS_REGISTER_OPCODE,
                 credentials("Ann", PASSWORD));
        int winners = 0;
        for (size_t i = 0; i < 6; i++) {
            tyd_status status = await_answer(rivals[i], 1);
            if (status != TYD_OK) EXPECT(status, ACCOUNTS__REFUSAL__NAME_TAKEN);
            winners += status == TYD_OK;
        }
        EXPECT(winners, 1);
        rig_close();
    }
}

Test(accounts, guesses_are_braked_ever_harder_even_when_they_come_at_once) {
    open_accounts(0);
    sign_up(connect_to(0), "Ann");
    player *guessers[20];
    for (size_t i = 0; i < 20; i++)
        tell(guessers[i] = connect_to(0), ACCOUNTS_LOG_IN_OPCODE,
             credentials("Ann", "a wrong one"));
    for (size_t i = 0; i < 20; i++) await_answer(guessers[i], 1);
    EXPECT(rig_metric("module_accounts_wrong_passwords"), 5);
    EXPECT(try_password("Ann", PASSWORD), ACCOUNTS__REFUSAL__TOO_MANY_TRIES);

    int64_t now = 0;
    for (int wait = 1; wait <= 2048; wait *= 2) {
        set_clock(now += wait < 1024 ? wait : 1024);
        EXPECT(try_password("Ann", "a wrong one"), ACCOUNTS__REFUSAL__TOO_MANY_TRIES);
        set_clock(++now);
        EXPECT(try_password("Ann", "a wrong one"), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    }
    set_clock(now + 1025);
    OK(try_password("Ann", PASSWORD));
    for (int i = 0; i < 5; i++)
        EXPECT(try_password("Ann", "a wrong one"), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    rig_close();
}

Test(accounts, a_wave_of_passwords_waits_its_turn_and_past_the_queue_is_refused) {
    rig_open((rig_def){.cores = 1, .modules = {{"accounts", .settings = SETTINGS(CHEAP_HASHES)}}});
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND,
                      TYD_MS(1)); /* so that they come together */
    player *all[100];
    for (int i = 0; i < 100; i++) {
        char name[8];
        sprintf(name, "p%d", i);
        tell(all[i] = connect_to(0), ACCOUNTS_REGISTER_OPCODE, credentials(name, PASSWORD));
    }
    int served = 0;
    for (int i = 0; i < 100; i++) {
        tyd_status status = await_answer(all[i], 1);
        if (status != TYD_OK) EXPECT(status, ACCOUNTS__REFUSAL__LOGINS_BUSY);
        served += status == TYD_OK;
    }
    EXPECT(served, 2 + 64);
    OK(try_to_register("late", PASSWORD));
    rig_close();
}

Test(accounts, a_password_that_is_put_off_is_no_wrong_guess) {
    rig_open((rig_def){.cores = 1, .modules = {{"accounts", .settings = SETTINGS(CHEAP_HASHES)}}});
    enum { OWNERS = 20, TRIES = 5 };
    char names[OWNERS][16];
    for (int i = 0; i < OWNERS; i++) {
        sprintf(names[i], "p%d", i);
        sign_up(connect_to(0), names[i]);
    }
    tyd_sim_set_store(rig.nodes[0], TYD_SIM_STORE_SOUND, TYD_MS(1));
    player *all[OWNERS * TRIES];
    for (int i = 0; i < OWNERS * TRIES; i++)
        tell(all[i] = connect_to(0), ACCOUNTS_LOG_IN_OPCODE,
             credentials(names[i / TRIES], PASSWORD));
    int put_off = 0;
    for (int i = 0; i < OWNERS * TRIES; i++)
        put_off += await_answer(all[i], 1) == ACCOUNTS__REFUSAL__LOGINS_BUSY;
    cr_assert(put_off > 0);
    for (int i = 0; i < OWNERS; i++) OK(try_password(names[i], PASSWORD));
    rig_close();
}

Test(accounts, a_right_password_that_comes_too_soon_is_no_wrong_guess) {
    open_accounts(0);
    sign_up(connect_to(0), "Ann");
    for (int i = 1; i < 20; i++) OK(try_password("Ann", PASSWORD));
    for (int i = 0; i < 5; i++)
        EXPECT(try_password("Ann", PASSWORD), ACCOUNTS__REFUSAL__TOO_MANY_TRIES);
    EXPECT(try_password("Ann", "a wrong one"), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    rig_close();
}

/* Sorting them takes time by the square of their number. */
Test(accounts, a_pile_of_accents_is_refused_before_it_is_put_in_order) {
    open_accounts(0);
    char pile[2 * 31 + 2], *end = stpcpy(pile, "a");
    for (int i = 0; i < 30; i++) end = stpcpy(end, "\u0301");
    OK(try_to_register("Ann", pile));
    stpcpy(end, "\u0323");
    EXPECT(try_to_register("Bob", pile), ACCOUNTS__REFUSAL__BAD_PASSWORD);
    EXPECT(try_password("Ann", pile), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    rig_close();
}

Test(accounts, a_wrong_name_or_token_loads_and_saves_nothing) {
    open_accounts(0);
    EXPECT(try_password("Nobody", PASSWORD), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    static const char *const tokens[] = {"", ".", "abc", "abc.def", "abcdefghjkmn.def"};
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++)
        EXPECT(show_token(connect_to(0), tokens[i]), ACCOUNTS__REFUSAL__BAD_TOKEN);
    EXPECT(set_ban("nobody", -1), ACCOUNTS__REFUSAL__NO_SUCH_ACCOUNT);
    EXPECT(rig_metric("persistent_actors"), 0);
    sign_up(connect_to(0), "Ann");
    EXPECT(rig_metric("persistent_actors"), 1);
    rig_close();
}

Test(accounts, a_token_expires_but_a_guests_lasts_while_it_is_used) {
    open_accounts(0);
    char *token = sign_up(connect_to(0), "Ann")->token;
    Accounts__Session *guest = session_after(connect_to(0), ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL);
    cr_assert(guest->is_guest && strncmp(guest->name, "Guest-", 6) == 0);
    set_clock(30 * DAY - 1);
    OK(show_token(connect_to(0), token));
    set_clock(30 * DAY);
    EXPECT(show_token(connect_to(0), token), ACCOUNTS__REFUSAL__BAD_TOKEN);
    for (int64_t day = 364; day < 1000; day += 364) {
        set_clock(day * DAY);
        OK(show_token(connect_to(0), guest->token));
    }
    guest->token[strlen(guest->token) - 2] ^= 1;
    EXPECT(show_token(connect_to(0), guest->token), ACCOUNTS__REFUSAL__BAD_TOKEN);
    rig_close();
}

Test(accounts, an_upgraded_guest_keeps_its_id_and_its_client) {
    open_accounts(0);
    player *self = connect_to(0);
    Accounts__Session *guest = session_after(self, ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL);
    EXPECT(try_password(guest->name, ""), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    sign_up(connect_to(0), "Bob");
    EXPECT(ask(self, ACCOUNTS_UPGRADE_OPCODE, credentials("bob", PASSWORD)),
           ACCOUNTS__REFUSAL__NAME_TAKEN);
    Accounts__Session *full =
        session_after(self, ACCOUNTS_UPGRADE_OPCODE, credentials("Ann", PASSWORD));
    EXPECT_TEXT(full->account, guest->account);
    cr_assert(!full->is_guest && !is_closed(self));
    EXPECT(ask(self, ACCOUNTS_UPGRADE_OPCODE, credentials("Cy", "another one")),
           ACCOUNTS__REFUSAL__NOT_A_GUEST);
    OK(try_to_register("Cy", PASSWORD));
    OK(try_to_register(guest->name, PASSWORD));
    EXPECT(show_token(connect_to(0), guest->token), ACCOUNTS__REFUSAL__BAD_TOKEN);
    EXPECT_TEXT(log_in(connect_to(0), "Ann")->account, guest->account);
    rig_close();
}

Test(accounts, a_new_password_or_a_logout_ends_tokens) {
    open_accounts(0);
    player *self = connect_to(0);
    char *first = sign_up(connect_to(0), "Ann")->token, *second = log_in(self, "Ann")->token;
    Accounts__Leaving leaving = ACCOUNTS__LEAVING__INIT;
    EXPECT(ask(self, ACCOUNTS_LOG_OUT_OPCODE, &leaving), ACCOUNTS__REFUSAL__BAD_TOKEN);
    leaving.token = second;
    OK(ask(self, ACCOUNTS_LOG_OUT_OPCODE, &leaving));
    cr_assert(is_closed(self));
    EXPECT(show_token(connect_to(0), second), ACCOUNTS__REFUSAL__BAD_TOKEN);
    OK(show_token(self = connect_to(0), first));

    Accounts__PasswordChange change = ACCOUNTS__PASSWORD_CHANGE__INIT;
    change.old_password = change.new_password = "battery staple";
    EXPECT(ask(self, ACCOUNTS_CHANGE_PASSWORD_OPCODE, &change),
           ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    change.old_password = PASSWORD;
    char *third = session_after(self, ACCOUNTS_CHANGE_PASSWORD_OPCODE, &change)->token;
    EXPECT(show_token(connect_to(0), first), ACCOUNTS__REFUSAL__BAD_TOKEN);
    EXPECT(try_password("Ann", PASSWORD), ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    leaving.everywhere = true;
    OK(ask(self, ACCOUNTS_LOG_OUT_OPCODE, &leaving));
    EXPECT(show_token(connect_to(0), third), ACCOUNTS__REFUSAL__BAD_TOKEN);
    OK(try_password("Ann", "battery staple"));
    rig_close();
}

Test(accounts, a_ban_ends_the_client_says_why_and_lapses) {
    open_accounts(0);
    player *self = connect_to(0), *again = connect_to(0), *stranger = connect_to(0);
    Accounts__Session *ann = sign_up(self, "Ann");
    OK(set_ban(ann->account, FIRST_SECOND + 100));
    cr_assert(is_closed(self));
    EXPECT_TEXT(((Accounts__Ban *)next_push(self, BAN_OPCODE, &accounts__ban__descriptor))->reason,
                "cheating");
    EXPECT(show_token(again, ann->token), ACCOUNTS__REFUSAL__BANNED);
    EXPECT(((Accounts__Ban *)next_push(again, BAN_OPCODE, &accounts__ban__descriptor))->until,
           FIRST_SECOND + 100);
    EXPECT(try_password("Ann", PASSWORD), ACCOUNTS__REFUSAL__BANNED);
    EXPECT(ask(stranger, ACCOUNTS_LOG_IN_OPCODE, credentials("Ann", "a wrong one")),
           ACCOUNTS__REFUSAL__WRONG_CREDENTIALS);
    cr_assert_null(next_push(stranger, BAN_OPCODE, &accounts__ban__descriptor));
    set_clock(100);
    OK(show_token(again, ann->token));
    OK(set_ban(ann->account, -1));
    set_clock(20 * DAY);
    EXPECT(try_password("Ann", PASSWORD), ACCOUNTS__REFUSAL__BANNED);
    OK(set_ban(ann->account, 0));
    OK(try_password("Ann", PASSWORD));
    rig_close();
}

Test(accounts, no_login_slips_past_a_ban_or_a_revocation_that_comes_at_once) {
    rig_open((rig_def){.nodes = 2,
                       .stalls = TYD_MS(1),
                       .modules = {{"accounts", .settings = SETTINGS(CHEAP_HASHES)}}});
    tyd_sim_set_network(rig.cluster, 0, TYD_MS(1));
    for (int round = 0; round < 200; round++) {
        player *first = connect_to(0), *second = connect_to(1);
        Accounts__Session *guest = session_after(first, ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL);
        leave(first);
        Accounts__Token token = ACCOUNTS__TOKEN__INIT;
        token.token = guest->token;
        tell(second, ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE, &token);
        pass(TYD_US(20 * round));
        OK(round % 2 ? set_ban(guest->account, -1)
                     : ask_about(ACCOUNTS_ADMIN_REVOKE_OPCODE, guest->account, ""));
        cr_assert(await_answer(second, 1) != TYD_OK || is_closed(second), "round %d", round);
        leave(second);
    }
    rig_close();
}

enum { CROWD = 8 };

/* Past the service, which would wait for each. */
static tyd_status ban_all(tyd_ctx *ctx, void *data) {
    Accounts__Session **all = data;
    Accounts__Ban ban = ACCOUNTS__BAN__INIT;
    ban.until = -1;
    for (size_t i = 0; i < CROWD; i++)
        TYD_TRY(accounts_admin_set_ban_send_to(ctx, "account", tyd_text(all[i]->account), &ban));
    return TYD_OK;
}

Test(accounts, a_ban_ends_the_client_though_its_node_dies_before_it_can_tell) {
    rig_open((rig_def){.nodes = 2, .modules = {{"accounts"}}, .log_level = TYD_LOG_ERROR});
    player *all[CROWD];
    Accounts__Session *sessions[CROWD];
    for (size_t i = 0; i < CROWD; i++)
        sessions[i] = session_after(all[i] = connect_to(0), ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL);
    OK(tyd_sim_cut(rig.nodes[1], rig.nodes[0], true));
    OK(run_on(1, ban_all, (void *)sessions)); /* which reaches those whose keys are there */
    pass(TYD_MS(100));
    rig_crash(1);
    pass(TYD_SEC(20));
    int ended = 0;
    for (size_t i = 0; i < CROWD; i++) {
        bool has_ended = is_closed(all[i]);
        EXPECT(show_token(connect_to(0), sessions[i]->token),
               has_ended ? ACCOUNTS__REFUSAL__BANNED : TYD_OK);
        ended += has_ended;
    }
    cr_assert(ended > 0);
    rig_close();
}

Test(accounts, an_owner_who_logs_in_after_a_revocation_stays) {
    open_accounts(0);
    OK(ask_about(ACCOUNTS_ADMIN_REVOKE_OPCODE, sign_up(connect_to(0), "Ann")->account, ""));
    player *self = connect_to(0);
    log_in(self, "Ann");
    pass(TYD_SEC(40));
    cr_assert(!is_closed(self));
    rig_close();
}

Test(accounts, support_can_find_rename_and_give_a_new_password) {
    open_accounts(0);
    player *self = connect_to(0), *bob = connect_to(0);
    Accounts__Session *ann = sign_up(self, "Ann");
    sign_up(bob, "Bob");
    EXPECT(ask_about(ACCOUNTS_ADMIN_RENAME_OPCODE, ann->account, "BOB"),
           ACCOUNTS__REFUSAL__NAME_TAKEN);
    OK(ask_about(ACCOUNTS_ADMIN_RENAME_OPCODE, ann->account, "ANN"));
    OK(ask_about(ACCOUNTS_ADMIN_RENAME_OPCODE, ann->account, "Anna"));

    Accounts__Search search = ACCOUNTS__SEARCH__INIT;
    search.accounts = (char *[]){"nobody", ann->account};
    search.names = (char *[]){"Ann", "bob"};
    search.n_accounts = search.n_names = 2;
    OK(ask(bob, ACCOUNTS_FIND_OPCODE, &search));
    Accounts__Profiles *known = reply_as(bob, &accounts__profiles__descriptor);
    EXPECT(known->n_profiles, 2);
    EXPECT_TEXT(known->profiles[0]->name, "Anna");
    EXPECT_TEXT(known->profiles[1]->name, "Bob");

    Accounts__PasswordReset reset = ACCOUNTS__PASSWORD_RESET__INIT;
    reset.account = ann->account;
    reset.password = "battery staple";
    OK(call_service("accounts", ACCOUNTS_ADMIN_SET_PASSWORD_OPCODE, &reset, NULL));
    cr_assert(is_closed(self));
    EXPECT(show_token(connect_to(0), ann->token), ACCOUNTS__REFUSAL__BAD_TOKEN);
    OK(try_password("Anna", "battery staple"));
    rig_close();
}

Test(accounts, logins_to_one_account_have_a_pace) {
    open_accounts(0);
    char *token = sign_up(connect_to(0), "Ann")->token;
    for (int i = 1; i < 20; i++) OK(show_token(connect_to(0), token));
    EXPECT(show_token(connect_to(0), token), ACCOUNTS__REFUSAL__TOO_MANY_TRIES);
    pass(TYD_SEC(5));
    OK(show_token(connect_to(0), token));
    rig_close();
}

Test(accounts, the_settings_can_close_each_way_in) {
    rig_open((rig_def){.modules = {{"accounts", .settings = SETTINGS({"guests", "false"},
                                                                     {"registration", "false"})}}});
    EXPECT(try_to_register("Ann", PASSWORD), ACCOUNTS__REFUSAL__NOT_OFFERED);
    EXPECT(ask(connect_to(0), ACCOUNTS_LOG_IN_AS_GUEST_OPCODE, NULL),
           ACCOUNTS__REFUSAL__NOT_OFFERED);
    rig_close();
}
