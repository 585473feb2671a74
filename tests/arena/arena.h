/* The arena's own modules in a simulation, and guests who know only what they are sent. */
#pragma once

#include <criterion/criterion.h>

#include "guest.h"
#include "profile.pb-c.h"

/* Rows of the tests' tables. The yard and the cellar share a core, and the tower has another. */
enum { JAB, BOLT, NOVA, FURY, LANCE };
enum { TO_TOWER, TO_CELLAR, TO_YARD };

extern tyd_sim *sim;

/* With the tests' tables, or the installed ones. */
void open_arena(void);
void open_arena_in(const char *data);
void open_installed_arena(tyd_sim_def def);

/* Starts a node with the tests' tables, which is then `sim`. The caller destroys it. */
void open_arena_node(tyd_sim_def def);

/* The test fails if a handler has, or a message is lost, unless it has said how many would. */
void close_arena(void);
void crash_arena(void);
extern uint64_t expected_errors, expected_losses;

/* A failure in a suite's `.fini` would not fail its test, so this closes the arena itself. */
#define ARENA_TEST(suite, name) \
    static void name(void);     \
    Test(suite, name) {         \
        open_arena();           \
        name();                 \
        close_arena();          \
    }                           \
    static void name(void)

/* As an entry does first, but with no claim to follow. */
void load_player(const char *name);

/* Changes a player's profile in a handler of its own, as an operator's edit does. */
typedef void profile_edit(tyd_ctx *ctx, Profile *profile);
wish to_edit(profile_edit *edit);
void edit_profile(guest *self, profile_edit *edit);

/* As the gameplay library has them. */
extern uint64_t units_running;
uint64_t party_of_body(const guest *self);

guest *connect_guest(void);

/* Each registers the name if it is new. The first does not enter. */
guest *log_in(guest *self, const char *name);
guest *join_realm(const char *name, uint32_t realm);
guest *join(const char *name);
guest *join_as_guest(void);

/* Runs the simulation, and lets each guest read. */
void pass_ms(int64_t ms);

/* `tell` only sends. `ask` lets 100 ms pass, and gives the answer. */
void tell(guest *self, wish what);
tyd_status ask(guest *self, wish what);

/* Each waits until it is done. */
void walk(guest *self, float x, float y);
void go_through(guest *self, uint8_t portal);
void slay(guest *self, const char *monster);
void loot(guest *self, const char *monster);

/* A folder where no sync takes any time. Its name lasts until the next call. */
const char *make_store(void);
void remove_store(const char *data);

uint64_t metric(const char *name);

#define EXPECT(actual, expected)                                                             \
    do {                                                                                     \
        long long found = (long long)(actual), wanted = (long long)(expected);               \
        if (found != wanted) cr_assert_fail("%s is %lld, not %lld", #actual, found, wanted); \
    } while (0)
#define OK(call) EXPECT(call, TYD_OK)
#define HAS_BUFF(unit, name) (strstr((unit)->buffs, name " ") != NULL)
