/* Whatever the game does, and however frames are delayed, reordered and lost, each mirror comes to
 * equal what its unit sees. */
#include <limits.h>
#include <stdlib.h>

#include "game/viewer.h"

TestSuite(view_seeds, .fini = viewers_close);

#define BUFFS                                                                                    \
    "name,duration_ms,period_ms,effect,amount,modifiers,tags,max_stacks\n"                       \
    "poison,3000,500,damage,2,,,3\nward,900000,,shield,40,,,\nhaste,2000,,,,speed*2|might+3,,\n" \
    "daze,700,,,,,stun,\nsecret,,,,,max_hp+20,hidden,\n"
#define MONSTERS "name,wander_radius,respawn_ms,damage,hp\nwolf,0,1500,3,60\n"
#define SKILLS                                                    \
    "name,range,cooldown_ms,cast_ms,damage,healing,for_players\n" \
    "bolt,15,800,400,9,,yes\nrite,,600000,900000,,5,yes\nsip,,300000,,,5,yes\n"

enum { CORES = 2, ZONES = 3, ACTORS = 14, VIEWERS = 5, WIDTH = 30 };

static struct actor {
    tyd_actor id;
    bool is_monster;
    double sight;
    Looks looks;
    viewer *viewer;
} actors[ACTORS];

static tyd_actor zones[ZONES], readers[CORES];
static unsigned dice;
static uint64_t sight_limit;

static unsigned roll(unsigned sides) {
    return (unsigned)rand_r(&dice) % sides;
}

static tyd_point anywhere(void) {
    double x = roll(WIDTH * 100), y = roll(WIDTH * 100);
    return (tyd_point){x / 100, y / 100};
}

static void spawn(tyd_ctx *ctx, struct actor *self) {
    self->sight = 8 + roll(15);
    tyd_unit_def def = {.zone = zones[roll(ZONES)],
                        .at = anywhere(),
                        .sight = self->sight,
                        .stats = TYD_STATS({"speed", TYD_FIXED(4)}, {"_luck", 1}),
                        .monster = self->is_monster ? "wolf" : NULL};
    self->looks = (Looks)LOOKS__INIT;
    OK(tyd_unit_spawn(ctx, &def, &self->id));
    if (self->viewer) OK(tyd_unit_bind(ctx, self->id, self->viewer->id));
}

static void change_looks(tyd_ctx *ctx, struct actor *self) {
    static char *words[] = {"", "Ann", "Sir Bo", "\xe9\xbe\x8d"};
    Looks *looks = &self->looks;
    switch (roll(4)) {
    case 0: looks->name = words[roll(4)]; break;
    case 1: looks->gold = (int64_t)roll(3) << 40; break;
    case 2: looks->titles = words, looks->n_titles = roll(5); break;
    default:
        looks->mount_case = roll(3) ? 4 + roll(2) : 0,
        looks->broom = looks->mount_case ? roll(2) : 0;
        break;
    }
    OK(looks_show(ctx, self->id, looks));
}

static void act(tyd_ctx *ctx) {
    static const char *const buffs[] = {"poison", "ward", "haste", "daze", "secret"};
    static const char *const skills[] = {"bolt", "rite", "sip"};
    struct actor *self = &actors[roll(ACTORS)];
    tyd_actor id = self->id, other = actors[roll(ACTORS)].id;
    switch (roll(self->is_monster ? 7 : 16)) {
    case 0: OK(tyd_unit_damage(ctx, id, &(tyd_damage){roll(50), .source = other})); break;
    case 1: OK(tyd_unit_heal(ctx, id, roll(30), other)); break;
    case 2: OK(tyd_buff_apply(ctx, id, &(tyd_buff_def){buffs[roll(5)], .source = other})); break;
    case 3: OK(tyd_buff_remove(ctx, id, &(tyd_buff_filter){.name = buffs[roll(5)]})); break;
    case 4:
    case 5: change_looks(ctx, self); break;
    case 6:
        if (roll(3)) break;
        OK(tyd_stop(ctx, id));
        spawn(ctx, self);
        break;
    case 7: OK(tyd_unit_teleport(ctx, id, anywhere())); break;
    case 8: OK(tyd_unit_revive(ctx, id, 0)); break;
    case 9: OK(tyd_unit_set_base(ctx, id, "mana", roll(9))); break;
    case 10: OK(tyd_unit_set_target(ctx, id, other)); break;
    case 11: OK(tyd_unit_pass(ctx, id, zones[roll(ZONES)], anywhere(), TYD_NO_BODY)); break;
    case 12: OK(tyd_skill_use(ctx, id, &(tyd_skill_def){skills[roll(3)], .target = other})); break;
    default: OK(tyd_unit_walk(ctx, id, anywhere())); break;
    }
}

static void follow_passages(void) {
    for (size_t i = 0; i < world.event_count; i++) {
        const tyd_unit_event *event = &world.events[i];
        for (size_t k = 0; k < ACTORS && event->event == TYD_UNIT_PASSED; k++) {
            if (actors[k].id.bits == event->unit.bits) actors[k].id = event->other;
        }
    }
    world.event_count = 0;
}

static void change_link(viewer *link) {
    link->is_down = roll(5) == 0;
    link->bytes_a_second = roll(2) ? 0 : 300 + roll(3000);
    link->loss = roll(3) ? 0 : roll(30);
    link->swaps = roll(3) ? 0 : roll(50);
}

static Looks looks_for(tyd_ctx *ctx, tyd_actor unit) {
    size_t i = 0;
    while (actors[i].id.bits != unit.bits) i++;
    return actors[i].looks;
}

/* Within the margin of 1, and for one at its limit, the rule leaves a choice. */
static void expect_sight_by_the_rule(tyd_ctx *ctx, const struct actor *self) {
    const tyd_unit *unit = tyd_unit_of(ctx, self->id);
    tyd_actor seen[ACTORS];
    size_t count = tyd_unit_seen(unit, seen, ACTORS);
    for (const struct actor *each = actors; each < actors + ACTORS; each++) {
        const tyd_unit *other = tyd_unit_of(ctx, each->id);
        double gap = tyd_distance(tyd_unit_position(ctx, unit), tyd_unit_position(ctx, other));
        bool may_see = each != self && !(self->is_monster && each->is_monster) &&
                       tyd_unit_has_line(ctx, unit, other);
        bool sees = false;
        for (size_t i = 0; i < count; i++) sees |= seen[i].bits == each->id.bits;
        if (!may_see || gap > self->sight + 1.001) EXPECT(sees, false);
        if (may_see && gap <= self->sight && count != sight_limit) EXPECT(sees, true);
    }
}

/* The monsters fight on until the players near them are dead. */
static void settle_and_compare(void) {
    for (size_t i = 0; i < VIEWERS; i++) {
        viewer *link = actors[i].viewer;
        link->is_down = false;
        link->bytes_a_second = link->loss = link->swaps = 0;
    }
    for (size_t i = 0; i < ACTORS; i++) {
        if (actors[i].is_monster) apply(actors[i].id, "truce", NOBODY);
    }
    for (int second = 0; second < 40; second++, follow_passages()) watch_for_ms(1000);
    for (size_t i = 0; i < ACTORS; i++)
        AS(readers[tyd_actor_core(actors[i].id)]) expect_sight_by_the_rule(ctx, &actors[i]);
    for (size_t i = 0; i < VIEWERS; i++) {
        AS(readers[tyd_actor_core(actors[i].id)])
        expect_mirrored(ctx, actors[i].viewer, actors[i].id, looks_for);
    }
}

/* The client libraries' tests replay these. */
static void start_recordings(unsigned seed) {
    const char *folder = getenv("TICKYARD_RECORDINGS");
    for (size_t i = 0; folder && i < VIEWERS; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%u-%zu", folder, seed, i);
        actors[i].viewer->recording = fopen(path, "w");
        cr_assert(actors[i].viewer->recording);
    }
}

static void play(unsigned seed) {
    dice = seed;
    open_world_within(&(tyd_limits){.idle_timeout = TYD_FOREVER}, CORES,
                      BUFFS "truce,,,,,damage=0,,\n");
    OK(load_table("monsters", MONSTERS));
    OK(load_table(TYD_SKILLS_TABLE, SKILLS));
    for (uint32_t i = 0; i < CORES; i++) readers[i] = PUPPET(i);
    static const tyd_wall walls[] = {{10, 0, 11, 18}, {16, 20, 30, 20}};
    sight_limit = seed % 3 ? ACTORS : 3;
    for (uint32_t i = 0; i < ZONES; i++)
        zones[i] =
            ZONE(.core = i % CORES, .sight_limit = sight_limit, .view_bytes = seed % 2 ? 0 : 1024,
                 .walls = {walls, i == ZONES - 1 ? 2 : 0});
    for (size_t i = 0; i < ACTORS; i++) {
        actors[i] =
            (struct actor){.is_monster = i >= 10, .viewer = i < VIEWERS ? viewer_connect() : NULL};
        AS(stage.director) spawn(ctx, &actors[i]);
    }
    start_recordings(seed);
    for (int turn = 0; turn < 200; turn++, follow_passages()) {
        if (roll(10) == 0) change_link(actors[roll(VIEWERS)].viewer);
        if (roll(20) == 0) tyd_sim_stall(stage.sim, 1, TYD_MS(roll(200)));
        AS(stage.director) for (unsigned n = roll(4); n > 0; n--) act(ctx);
        watch_for_ms(roll(100));
    }
    settle_and_compare();
}

Test(view_seeds, each_mirror_comes_to_equal_what_its_unit_sees) {
    const char *count = getenv("TICKYARD_SEEDS");
    for (unsigned seed = 0; seed < (count ? strtoul(count, NULL, 10) : 24);
         seed++, viewers_close()) {
        cr_log_info("seed %u", seed); /* with --verbose */
        play(seed);
    }
}
