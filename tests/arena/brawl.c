/* Guests who act at random in the installed arena, on cores that stall. */
#include <stdio.h>

#include "arena.h"

enum { SEEDS = 4, BRAWLERS = 12, TURNS = 1200 };

static uint64_t dice;
static size_t passages;

static uint32_t roll(uint32_t sides) {
    dice = dice * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(dice >> 33) % sides;
}

static guest *enter(size_t number) {
    text name;
    snprintf(name, sizeof name, "bot-%zu", number);
    guest *self = connect_guest();
    OK(guest_knock(self, name, 1));
    return self;
}

/* It waits for no answer, so its commands race with its passages and deaths. */
static void act(guest *self) {
    uint64_t other = self->unit_count ? self->units[roll((uint32_t)self->unit_count)].id : 0;
    uint32_t choice = roll(100);
    if (choice < 2) {
        tell(self, to_move(strcmp(self->zone, "crypt") == 0 ? -26 : 26, 0));
    } else if (choice < 4) {
        tell(self, to_attack(other));
    } else if (choice < 30) {
        tell(self, to_cast(roll(LIMIT__SKILLS), other));
    } else if (choice < 80) {
        tell(self, to_travel(roll(5)));
        tell(self, to_wear(roll(LIMIT__BAG_SIZE)));
    } else if (choice < 99) {
        tell(self, to_pick_up(self->loot));
    } else {
        tell(self, to_say(1, "hi"));
    }
}

static void take_turn(guest **brawlers, size_t number) {
    guest *self = brawlers[number];
    act(self);
    if (roll(500) > 0) return;
    if (roll(2)) tyd_sim_disconnect(self->client);
    brawlers[number] = enter(number);
}

static size_t players_seen(const guest *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->unit_count; i++) count += !self->units[i].state[0];
    return count;
}

static void expect_all_is_in_order(guest **brawlers) {
    for (size_t i = 0; i < BRAWLERS; i++) {
        size_t company = 0;
        for (size_t k = 0; k < BRAWLERS; k++) {
            bool may_be_hidden = k != i && strcmp(brawlers[k]->zone, "crypt") == 0; /* by a wall */
            company += !strcmp(brawlers[i]->zone, brawlers[k]->zone) &&
                       (!may_be_hidden || mirror_by_id(&brawlers[i]->mirror, brawlers[k]->body));
        }
        EXPECT(players_seen(brawlers[i]), company);
        EXPECT(brawlers[i]->answered, brawlers[i]->asked);
        passages += strcmp(brawlers[i]->zone, "meadow") != 0;
    }
}

Test(brawl, every_command_is_answered_and_each_guest_sees_just_those_who_are_there) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        dice = seed;
        open_installed_arena(
            (tyd_sim_def){.seed = seed, .cores = 1 + seed % 4, .stalls = TYD_MS(20)});
        guest *brawlers[BRAWLERS];
        for (size_t i = 0; i < BRAWLERS; i++) brawlers[i] = enter(i);
        for (int turn = 0; turn < TURNS; turn++) {
            for (size_t i = 0; i < BRAWLERS; i++) take_turn(brawlers, i);
            pass_ms(100);
        }
        pass_ms(1000);
        expect_all_is_in_order(brawlers);
        close_arena();
    }
    cr_assert_gt(passages, SEEDS);
}
