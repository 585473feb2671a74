/* Players that 0.1 saved under their names. tests/compat has a store that it really wrote. */
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>

#include "../support/leaks.h"
#include "errands.h"
#include "tickyard/http.tyd.h"

#define INVISIBLE "\xe2\x80\x8b"

/* Each is in the tower, with a sword in hand and a club in the bag, and has slain 3 today. */
#define PLAYER(name, kills)                                                                  \
    "INSERT INTO entries VALUES (1, CAST('player' || x'00' || '" name "' AS BLOB), 1, CAST(" \
    "x'01000000096368617261637465720000000100000238' || 'tower' || zeroblob(51) || "         \
    "'sword' || zeroblob(51 + 2 * 56) || 'club' || zeroblob(52 + 5 * 56) || "                \
    "x'" kills "00000003000000' AS BLOB));"

static const char format_1[] =
    "PRAGMA application_id = 1415136305; PRAGMA user_version = 1; PRAGMA synchronous = OFF;"
    "CREATE TABLE entries (space INTEGER NOT NULL, key BLOB NOT NULL, version INTEGER NOT NULL,"
    "value BLOB NOT NULL, PRIMARY KEY (space, key)) WITHOUT ROWID;"
    "CREATE TABLE counters (last_version INTEGER NOT NULL); INSERT INTO counters VALUES "
    "(1);" PLAYER("Ann", "10") PLAYER("ann", "20") PLAYER(INVISIBLE, "30");

static const char *data;
static char path[PATH_MAX];

static void open_old_arena(void) {
    data = make_store();
    snprintf(path, sizeof path, "%s/store.db", data);
    sqlite3 *store;
    EXPECT(sqlite3_open(path, &store), SQLITE_OK);
    EXPECT(sqlite3_exec(store, format_1, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(store);
    open_arena_in(data);
}

static void close_old_arena(void) {
    close_arena();
    snprintf(path, sizeof path, "%s/store.db.format1", data);
    OK(remove(path));
    remove_store(data);
}

static void expect_whole(guest *self, uint32_t kills) {
    cr_assert_str_eq(self->zone, "tower");
    cr_assert_str_eq(self->worn[SLOT__WEAPON], "sword");
    cr_assert_str_eq(self->bag[0], "club");
    EXPECT(self->kills, kills);
    EXPECT(self->kills_today, 3);
    EXPECT(standing_of(self).score, kills);
    EXPECT(self->letters, 0);
}

static void expect_nothing(const guest *self) {
    EXPECT(self->kills + self->letters + strlen(self->bag[0]) + strlen(self->worn[0]), 0);
}

/* The HTTP status with which the route for staff answers. */
static uint32_t rule(const char *old_name, const char *heir) {
    char body[256];
    Http__Request request = HTTP__REQUEST__INIT;
    request.url = "/inheritances";
    int size =
        snprintf(body, sizeof body, "{\"old_name\": \"%s\", \"heir\": \"%s\"}", old_name, heir);
    request.body = (ProtobufCBinaryData){(size_t)size, (uint8_t *)body};
    wish call = wish_of(HTTP_CALL_ROUTE_OPCODE, &request.base);
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    tyd_bytes reply;
    OK(tyd_runtime_call(runtime, tyd_runtime_find(runtime, "http"), call.opcode,
                        tyd_bytes_of(call.body, call.size), TYD_FOREVER, &reply));
    Http__Response *response = http__response__unpack(NULL, reply.size, reply.data);
    uint32_t status = response->status ? response->status : 200;
    http__response__free_unpacked(response, NULL);
    tyd_runtime_release(reply);
    pass_ms(100);
    return status;
}

Test(inheritance, whoever_registers_the_name_gets_the_player_once_and_its_tally_ends_at_dawn) {
    open_old_arena();
    expect_whole(join("Ann"), 0x10);
    guest *ann = join("ANN");
    expect_whole(ann, 0x10);
    log_in(connect_guest(), "bob");
    EXPECT(rule("Ann", "bob"), 404);
    expect_nothing(join("bob"));
    tyd_sim_set_wall_time(sim, TYD_SEC(1893456000) + TYD_HOURS(20) - TYD_SEC(2));
    pass_ms(1000);
    EXPECT(ann->kills_today, 3);
    pass_ms(2000);
    EXPECT(ann->kills_today, 0);
    close_old_arena();
}

Test(inheritance, staff_hand_over_a_name_that_is_taken_in_another_case_or_is_refused) {
    open_old_arena();
    expect_whole(join("ann"), 0x20);
    guest *other = connect_guest();
    EXPECT(ask(other, to_register("Ann")), ACCOUNTS__REFUSAL__NAME_TAKEN);
    EXPECT(ask(other, to_register(INVISIBLE)), ACCOUNTS__REFUSAL__BAD_NAME);
    EXPECT(rule("Ann", "Ann the Second"), 422);
    EXPECT(rule("Ann", ""), 400);
    log_in(other, "Ann the Second");
    EXPECT(rule("Ann", "ann the second"), 200);
    OK(ask(other, to_enter(1)));
    expect_whole(other, 0x10);

    EXPECT(rule(INVISIBLE, "Ann the Second"), 200);
    EXPECT(other->kills, 0x10 + 0x30);
    EXPECT(other->letters, 3);
    close_old_arena();
}

Test(inheritance, a_guest_who_has_played_and_upgrades_keeps_its_own_and_gains_the_rest) {
    open_old_arena();
    guest *ann = join_as_guest();
    loot(ann, "rat");
    OK(ask(ann, to_upgrade("Ann")));
    cr_assert_str_eq(ann->zone, "yard");
    EXPECT(ann->kills, 1 + 0x10);
    EXPECT(ann->kills_today, 1 + 3);
    EXPECT(standing_of(ann).score, 1 + 0x10);
    EXPECT(ann->letters, 3);
    OK(ask(ann, to_claim(1)));
    OK(ask(ann, to_claim(2)));
    cr_assert_str_eq(ann->bag[0], "sword");
    cr_assert_str_eq(ann->bag[1], "sword");
    cr_assert_str_eq(ann->bag[2], "club");
    close_old_arena();
}

Test(inheritance, an_id_as_a_name_takes_no_player_even_one_that_is_an_heir) {
    open_old_arena();
    guest *ann = join("Ann"), *bob = join_as_guest();
    expect_nothing(join(ann->account));
    EXPECT(rule(ann->account, ann->account), 404);
    slay(bob, "rat");
    OK(ask(bob, to_upgrade(bob->account)));
    EXPECT(bob->kills, 1);
    expect_whole(join("Ann"), 0x10);
    close_old_arena();
}

ARENA_TEST(inheritance, a_name_that_had_no_player_gets_no_record) {
    guest *ann = log_in(connect_guest(), "ann");
    uint64_t before = metric("loads");
    OK(ask(ann, to_enter(1)));
    EXPECT(rule("bob", "ann"), 404);
    EXPECT(metric("loads"), before + 1);
}

/* Gives whether the client had been shown its inheritance by then. */
static bool crash_after(int64_t ms, bool has_played) {
    open_old_arena();
    guest *ann = has_played ? join_as_guest() : log_in(connect_guest(), "Ann");
    tyd_sim_set_store(sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    tell(ann, has_played ? to_upgrade("Ann") : to_enter(1));
    pass_ms(ms);
    bool was_shown = ann->kills > 0;
    crash_arena();

    open_arena_in(data);
    ann = join("Ann");
    bool is_whole = strcmp(ann->zone, "tower") == 0; /* as it is if the upgrade was lost too */
    cr_assert(is_whole || has_played);
    if (is_whole) expect_whole(ann, 0x10);
    EXPECT(ann->letters, is_whole ? 0 : 3);
    EXPECT(ann->kills, 0x10);
    EXPECT(standing_of(ann).score, 0x10);
    EXPECT(rule("Ann", "Ann"), 404);
    close_old_arena();
    return was_shown;
}

Test(inheritance, a_crash_at_any_step_duplicates_nothing_and_loses_nothing) {
    forgive_leaks(); /* a stop that can't save may time out before the modules' hooks */
    for (int has_played = 0; has_played < 2; has_played++) {
        int64_t ms = 5;
        while (!crash_after(ms, has_played)) cr_assert((ms += 10) < 500);
        cr_assert(ms > 20);
    }
}
