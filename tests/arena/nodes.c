/* The arena on three nodes, which restart and crash. */
#include <stdio.h>
#include <stdlib.h>
#include <tickyard/cluster.h>

#include "../support/leaks.h"
#include "roamer.h"

enum { NODES = 3, ROAMERS_MAX = LIMIT__REALM_SEATS + 1, FEW = 9, SEEDS = 4, REALM = 7 };
enum { MONSTERS_IN_YARD = 5 };

static struct {
    uint64_t seed;
    tyd_sim_cluster *cluster;
    tyd_sim *nodes[NODES]; /* or NULL */
    roamer roamers[ROAMERS_MAX];
    size_t count;
} world;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_ROAMER(each) \
    for (roamer *each = world.roamers; (each) < world.roamers + world.count; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static size_t index_of(uint32_t number) {
    for (size_t i = 0; i < NODES; i++) {
        tyd_cluster_info info;
        if (!world.nodes[i]) continue;
        OK(tyd_cluster_read(tyd_sim_runtime(world.nodes[i]), &info));
        if (info.node == number) return i;
    }
    cr_assert_fail("there is no node %u", number);
    return 0;
}

static void read_all(void) {
    FOR_EACH_ROAMER(each) {
        roamer_read(each);
        if (each->is_sent_on && !each->guest.client)
            roamer_resume(each, world.nodes[index_of(each->node)]);
    }
}

static void run_ms(int64_t ms) {
    for (; ms > 0; ms -= 10) {
        tyd_sim_advance(world.nodes[world.nodes[0] ? 0 : 1], TYD_MS(10));
        read_all();
    }
}

#define RUN_UNTIL(condition)                                                           \
    for (int waits = 0; !(condition); waits++) {                                       \
        if (waits == 3000) cr_assert_fail("seed %d: %s", (int)world.seed, #condition); \
        run_ms(10);                                                                    \
    }

static void start_node(size_t index) {
    static uint64_t starts;
    open_arena_node((tyd_sim_def){world.seed << 8 | ++starts % 256,
                                  .cores = 1 + (world.seed + index) % 3, .cluster = world.cluster});
    world.nodes[index] = sim;
}

static void end_node(size_t index) {
    read_all();
    tyd_sim_destroy(world.nodes[index]);
    world.nodes[index] = NULL;
}

static uint64_t total(const char *name) {
    uint64_t sum = 0;
    for (size_t i = 0; i < NODES; i++) {
        if ((sim = world.nodes[i])) sum += metric(name);
    }
    return sum;
}

static void restart_node(size_t index) {
    tyd_runtime *runtime = tyd_sim_runtime(world.nodes[index]);
    OK(tyd_cluster_drain(runtime, NULL));
    run_ms(300);
    OK(tyd_runtime_stop(runtime, NULL));
    EXPECT(total("handler_errors"), 0);
    end_node(index);
    run_ms(1000);
    start_node(index);
    run_ms(2000);
}

static void crash_node(size_t index) {
    forgive_leaks();
    OK(tyd_sim_crash(world.nodes[index]));
    end_node(index);
}

static tyd_status request(roamer *self, wish what) {
    roamer_tell(self, what);
    RUN_UNTIL(self->guest.answered == self->guest.asked)
    return self->guest.status;
}

static const char *name_of(const roamer *self) {
    static text name;
    snprintf(name, sizeof name, "p%d", (int)(self - world.roamers));
    return name;
}

static bool sees_itself(const roamer *self) {
    const sighted *unit = seen(&self->guest, name_of(self));
    return unit && unit->id == self->guest.body;
}

static const sighted *own(const roamer *self) {
    const sighted *unit = seen(&self->guest, name_of(self));
    if (!unit) abort();
    return unit;
}

static void knock(roamer *self, size_t node) {
    roamer_connect(self, world.nodes[node]);
    OK(guest_knock(&self->guest, name_of(self), REALM));
}

/* They come all at once, so that several nodes open the first zone. */
static void open_world(uint64_t seed, size_t count) {
    memset(&world, 0, sizeof world);
    world.seed = seed;
    OK(tyd_sim_cluster_create(seed, NULL, &world.cluster, NULL));
    tyd_sim_set_network(world.cluster, 0, TYD_MS(1));
    for (size_t i = 0; i < NODES; i++) start_node(i);
    run_ms(2000);
    world.count = count;
    FOR_EACH_ROAMER(each) knock(each, (size_t)(each - world.roamers) % NODES);
    run_ms(1000);
}

static void close_world(void) {
    for (size_t i = 0; i < NODES; i++) {
        tyd_sim_destroy(world.nodes[i]);
    }
    tyd_sim_cluster_destroy(world.cluster);
}

/* Each sees itself, just those who are in its zone, and that zone's monsters once. */
static bool is_in_order(void) {
    FOR_EACH_ROAMER(each) {
        EXPECT(each->guest.parting + each->is_cut_off, 0);
        size_t expected = strcmp(each->guest.zone, "yard") == 0 ? MONSTERS_IN_YARD : 0;
        FOR_EACH_ROAMER(other) {
            if (strcmp(each->guest.zone, other->guest.zone) != 0) continue;
            const sighted *unit = seen(&each->guest, name_of(other));
            if (!unit || unit->id != other->guest.body) return false;
            expected++;
        }
        if (each->guest.unit_count != expected) return false;
    }
    return total("module_arena_players") == world.count && total("memberships") == world.count;
}

static void walk_to(roamer *self, tyd_point to) {
    OK(request(self, to_move((float)to.x, (float)to.y)));
    RUN_UNTIL(tyd_distance(own(self)->at, to) < 0.01)
}

static void pass_to(roamer *self, uint8_t portal, const char *zone) {
    walk_to(self, (tyd_point){0, 10});
    OK(request(self, to_travel(portal)));
    RUN_UNTIL(strcmp(self->guest.zone, zone) == 0 && sees_itself(self))
}

static void win_sword(roamer *self) {
    OK(request(self, to_attack(seen(&self->guest, "rat")->id)));
    RUN_UNTIL(self->guest.loot)
    walk_to(self, (tyd_point){-20, 0});
    OK(request(self, to_pick_up(self->guest.loot)));
    OK(request(self, to_wear(0)));
}

static void expect_sword(const roamer *self) {
    RUN_UNTIL(own(self)->max_hp == 130)
    cr_assert_str_eq(self->guest.worn[SLOT__WEAPON], "sword");
    EXPECT(self->guest.kills, 1);
}

static void expect_all_hear(roamer *speaker) {
    FOR_EACH_ROAMER(each) each->guest.chat[0] = '\0';
    OK(request(speaker, to_say(REALM, "hi")));
    char line[sizeof(text) + 8];
    snprintf(line, sizeof line, "%s: hi\n", name_of(speaker));
    FOR_EACH_ROAMER(each) RUN_UNTIL(strcmp(each->guest.chat, line) == 0)
}

Test(nodes, players_play_on_where_they_stood_through_a_restart_of_every_node) {
    roamer *ann = &world.roamers[0], *bob = &world.roamers[1];
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        open_world(seed, FEW);
        RUN_UNTIL(is_in_order())
        win_sword(ann);
        pass_to(bob, TO_TOWER, "tower");
        for (size_t node = 0; node < NODES; node++) {
            tyd_point place = {3, (double)node};
            walk_to(bob, place);
            if (node == 0) OK(request(bob, to_cast(FURY, 0)));
            restart_node(node);
            RUN_UNTIL(is_in_order())
            cr_assert_str_eq(bob->guest.zone, "tower");
            cr_assert(tyd_distance(own(bob)->at, place) < 0.01, "seed %d", (int)seed);
            cr_assert(node > 0 || HAS_BUFF(own(bob), "fury"), "seed %d", (int)seed);
            expect_sword(ann);
            expect_all_hear(&world.roamers[node]);
        }
        FOR_EACH_ROAMER(each) cr_assert(each->attempts > 0);
        pass_to(bob, TO_YARD, "yard");
        RUN_UNTIL(is_in_order())
        close_world();
    }
}

/* Those who were on it log in again, as the page does. */
static void rejoin(size_t node) {
    FOR_EACH_ROAMER(each) {
        for (int tries = 0; each->is_cut_off || each->guest.parting || !each->guest.realm;
             tries++) {
            EXPECT(tries < 15, true);
            run_ms(1000);
            knock(each, node);
            RUN_UNTIL(each->guest.answered == each->guest.asked || each->guest.parting)
            run_ms(10);
        }
    }
}

Test(nodes, players_come_back_after_a_crash_of_each_node_even_during_a_passage) {
    roamer *ann = &world.roamers[0], *bob = &world.roamers[1];
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        open_world(seed, FEW);
        RUN_UNTIL(is_in_order())
        win_sword(ann);
        for (size_t node = 0; node < NODES; node++) {
            walk_to(bob, (tyd_point){0, 10});
            roamer_tell(bob, to_travel(strcmp(bob->guest.zone, "yard") ? TO_YARD : TO_TOWER));
            tyd_sim_advance(world.nodes[0], TYD_US(700 * (int64_t)(seed * NODES + node) % 9000));
            crash_node(node);
            rejoin((node + 1) % NODES);
            run_ms(10000);
            RUN_UNTIL(is_in_order())
            expect_sword(ann);
            expect_all_hear(&world.roamers[node + 2]);
            FOR_EACH_ROAMER(each) OK(request(each, to_move(1, 1)));
            start_node(node);
            run_ms(2000);
            RUN_UNTIL(is_in_order())
        }
        close_world();
    }
}

Test(nodes, a_full_realm_stays_full_and_whole_wherever_the_realms_run) {
    open_world(1, LIMIT__REALM_SEATS);
    roamer *newcomer = &world.roamers[LIMIT__REALM_SEATS];
    for (size_t node = 0; node < NODES; node++) {
        restart_node(node);
        RUN_UNTIL(is_in_order())
        world.count++;
        knock(newcomer, node);
        RUN_UNTIL(sees_itself(newcomer))
        EXPECT(newcomer->guest.realm, REALM + 1);
        tyd_sim_disconnect(newcomer->guest.client);
        world.count--;
        run_ms(31000); /* it may resume until then */
    }
    close_world();
}

/* A client that can't move is still there, and its visitor asks for a key that no node will take.
 */
Test(nodes, one_that_has_drained_can_stop_after_all_the_others) {
    open_world(1, 0);
    tyd_sim_client *client;
    OK(tyd_sim_connect(world.nodes[0], &client));
    OK(wish_send(client, 1, to_register("ann")));
    OK(wish_send(client, 2, to_enter(REALM)));
    RUN_UNTIL(total("module_arena_players") == 1)
    OK(tyd_cluster_drain(tyd_sim_runtime(world.nodes[0]), NULL));
    for (size_t node = NODES; node-- > 0;) {
        run_ms(500);
        OK(tyd_runtime_stop(tyd_sim_runtime(world.nodes[node]), NULL));
        end_node(node);
    }
    close_world();
}
