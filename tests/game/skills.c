/* Using skills: judging, casting, areas, costs and cooldowns. */
#include <math.h>
#include <stdio.h>

#include "game/world.h"

TestSuite(skills, .fini = close_world);

#define BUFFS                                                                  \
    "name,duration_ms,tags,modifiers,dispel,effect,amount,hooks\n"             \
    "stun,500,stun\nhush,500,silence\nmage,,mage\ncurse,,,,magic\nburn,9000\n" \
    "wise,,,max_mana+50\nward,,,,,shield,100\necho,100,,,,,,script\n"

static tyd_actor zone, hero, wolf;

static tyd_actor wolf_at(double x, double y) {
    return UNIT(.zone = zone, .monster = "wolf", .at = {x, y});
}

/* The wolves stand still and do no harm. */
static void open_with(const char *skills) {
    open_world(2, BUFFS);
    OK(load_table("monsters",
                  "name,hp,speed,damage,sight_range,chase_range\nwolf,1000,0,0,0,30\n"));
    OK(load_table(TYD_SKILLS_TABLE, skills));
    zone = ZONE(.half_size = 100);
    hero = UNIT(.zone = zone,
                .stats = TYD_STATS({"max_mana", 100000}, {"damage", 20000}, {"speed", 4000}));
    wolf = wolf_at(5, 0);
}

/* Returns why it was refused, on which the reader and the event must agree. */
static tyd_skill_reason use_as(tyd_actor unit, tyd_skill_def def) {
    tyd_skill_reason why = TYD_SKILL_OK;
    AS(stage.director) why = tyd_skill_check(ctx, tyd_unit_of(ctx, unit), &def);
    size_t refusals = count_events(TYD_SKILL_REFUSED);
    AS(stage.director) OK(tyd_skill_use(ctx, unit, &def));
    EXPECT(count_events(TYD_SKILL_REFUSED) - refusals, why != TYD_SKILL_OK);
    if (why) EXPECT(last_event(TYD_SKILL_REFUSED)->reason, why);
    return why;
}

#define USE(...) use_as(hero, (tyd_skill_def){.name = __VA_ARGS__})

static int64_t lost(tyd_actor unit) {
    return tyd_unit_stat(peek(unit), "max_hp") / TYD_FIXED(1) - tyd_unit_hp(peek(unit));
}

static int64_t mana(tyd_actor unit) {
    return tyd_unit_stat(peek(unit), "mana") / TYD_FIXED(1);
}

static void put(tyd_actor unit, double x, double y) {
    AS(stage.director) OK(tyd_unit_teleport(ctx, unit, (tyd_point){x, y}));
}

static void hurt(tyd_actor unit, int64_t amount) {
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = amount}));
}

static void set_base(tyd_actor unit, const char *stat, int base) {
    AS(stage.director) OK(tyd_unit_set_base(ctx, unit, stat, base * TYD_FIXED(1)));
}

static tyd_duration cooldown_left(tyd_actor unit) {
    tyd_cooldown first = {0};
    tyd_duration left = 0;
    AS(stage.director) {
        if (tyd_unit_cooldown(ctx, tyd_unit_of(ctx, unit), 0, &first) == TYD_OK)
            left = first.ends - tyd_now(ctx);
    }
    return left;
}

Test(skills, whatever_a_client_names_is_judged) {
    open_with("name,for_players,needs,blocked_by,range,cost,damage,radius,area\n"
              "bolt,yes,,silence,6,60,10\nmeteor,,,,6,,99\nnova,yes,mage,,6,,1\n"
              "rain,yes,,,6,,1,2,ground\n");
    tyd_actor far_zone = ZONE(.core = 1), near_zone = ZONE(.core = 0), dead = wolf_at(1, 1);
    hurt(dead, 1000);
    const tyd_actor strangers[] = {NOBODY,
                                   {UINT64_MAX},
                                   zone,
                                   stage.director,
                                   dead,
                                   UNIT(.zone = far_zone, .monster = "wolf"),
                                   UNIT(.zone = near_zone, .monster = "wolf")};
    for (size_t i = 0; i < 7; i++) EXPECT(USE("bolt", .target = strangers[i]), TYD_SKILL_NO_TARGET);
    char long_name[200] = "";
    memset(long_name, 'b', sizeof long_name - 1);
    const char *const unknown[] = {NULL, "", "blot", long_name, "\xff\n", TYD_SHARED_COOLDOWN};
    for (size_t i = 0; i < 6; i++) EXPECT(USE(unknown[i], .target = wolf), TYD_SKILL_UNKNOWN);
    EXPECT(USE("meteor", .target = wolf), TYD_SKILL_NOT_ALLOWED);
    EXPECT(USE("nova", .target = wolf), TYD_SKILL_NOT_ALLOWED);
    EXPECT(USE("bolt", .target = hero), TYD_SKILL_WRONG_TARGET);
    EXPECT(USE("bolt", .target = UNIT(.zone = zone)), TYD_SKILL_WRONG_TARGET);
    EXPECT(USE("bolt", .target = wolf_at(6.01, 0)), TYD_SKILL_TOO_FAR);
    EXPECT(USE("rain", .at = {NAN, 0}), TYD_SKILL_NO_TARGET);
    EXPECT(USE("rain", .at = {0, 7}), TYD_SKILL_TOO_FAR);
    apply(hero, "hush", NOBODY);
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_BLOCKED);
    apply(hero, "stun", NOBODY);
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_STUNNED);
    advance_ms(500);
    EXPECT(lost(wolf) + count_events(TYD_SKILL_LANDED), 0);

    EXPECT(USE("BOLT", .target = wolf), TYD_SKILL_OK);
    EXPECT(tyd_unit_target(peek(hero)).bits, wolf.bits);
    advance_ms(999);
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_NOT_READY);
    advance_ms(1);
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_CANT_PAY);
    apply(hero, "mage", NOBODY);
    EXPECT(USE("nova", .target = wolf), TYD_SKILL_OK);
    EXPECT(lost(wolf), 11);
    hurt(hero, 100);
    EXPECT(USE("nova", .target = wolf), TYD_SKILL_DEAD);
    EXPECT(metric("handler_errors"), 0);
}

Test(skills, a_cast_stops_its_caster_and_pays_as_it_lands) {
    open_with("name,for_players,range,cast_ms,cost,damage,power,buffs,self_buffs,dispels\n"
              "bolt,yes,6,1500,30,10,150%,burn,mage,magic\n");
    apply(wolf, "curse", NOBODY);
    AS(stage.director) OK(tyd_unit_walk(ctx, hero, (tyd_point){0, 9}));
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_OK);
    EXPECT(last_event(TYD_SKILL_BEGAN)->remaining, TYD_MS(1500));
    advance_ms(1499);
    tyd_cast cast;
    OK(tyd_unit_cast(peek(hero), &cast));
    cr_assert(cast.target.bits == wolf.bits && cast.ends == TYD_MS(1500) && cast.at.x == 5);
    EXPECT(USE("bolt", .target = wolf), TYD_SKILL_BUSY);
    cr_assert(lost(wolf) == 0 && mana(hero) == 100 && tyd_unit_heading_for(peek(hero)).y == 0);
    OK(load_table(TYD_SKILLS_TABLE, "name\nother\n"));
    advance_ms(1);
    EXPECT(tyd_unit_cast(peek(hero), &cast), TYD_NOT_FOUND);
    cr_assert(lost(wolf) == 40 && mana(hero) == 70 && cooldown_left(hero) == TYD_SEC(1));
    cr_assert(buff_of(wolf, "burn").source.bits == hero.bits && !buff_of(wolf, "curse").stacks);
    cr_assert(tyd_unit_has_tag(peek(hero), "mage"));
}

enum { STUN, HUSH, KICK, HURT, WALK, BLINK, CANCEL, PASS, DIE, FLEE, VANISH, DRAIN, MISHAPS };

static void befall(int mishap) {
    tyd_actor other_zone = mishap == PASS ? ZONE(.core = 0) : NOBODY;
    if (mishap == STUN || mishap == HUSH) apply(hero, mishap == STUN ? "stun" : "hush", NOBODY);
    if (mishap == HURT) apply(hero, "ward", NOBODY);
    if (mishap == HURT || mishap == DIE) hurt(hero, mishap == DIE ? 100 : 1);
    if (mishap == BLINK) put(hero, 1, 0);
    if (mishap == FLEE) put(wolf, 6.7, 0);
    if (mishap == DRAIN) set_base(hero, "mana", 29);
    AS(stage.director) {
        if (mishap == KICK || mishap == CANCEL)
            OK(tyd_skill_interrupt(ctx, hero, mishap == KICK ? wolf : hero));
        if (mishap == WALK) OK(tyd_unit_walk(ctx, hero, (tyd_point){1, 0}));
        if (mishap == PASS) OK(tyd_unit_pass(ctx, hero, other_zone, (tyd_point){0}, TYD_NO_BODY));
        if (mishap == VANISH) OK(tyd_stop(ctx, wolf));
    }
}

Test(skills, each_mishap_ends_a_cast_unless_the_row_says_otherwise) {
    static const tyd_skill_reason reasons[] = {
        TYD_SKILL_STUNNED, TYD_SKILL_BLOCKED, TYD_SKILL_BROKEN,    TYD_SKILL_DAMAGED,
        TYD_SKILL_MOVED,   TYD_SKILL_MOVED,   TYD_SKILL_CANCELLED, TYD_SKILL_CANCELLED,
        TYD_SKILL_DEAD,    TYD_SKILL_TOO_FAR, TYD_SKILL_NO_TARGET, TYD_SKILL_CANT_PAY};
    for (int turn = 0; turn < 2 * MISHAPS; turn++, close_world()) {
        int mishap = turn % MISHAPS;
        bool is_firm = turn >= MISHAPS, lands = is_firm && mishap >= HUSH && mishap <= BLINK;
        open_with("name,for_players,range,cast_ms,cooldown_ms,cost,blocked_by,ends_on_damage,"
                  "while_moving,uninterruptible\n"
                  "frail,yes,6,1000,5000,30,silence,yes\nfirm,yes,6,1000,5000,30,,,yes,yes\n");
        EXPECT(USE(is_firm ? "firm" : "frail", .target = wolf), TYD_SKILL_OK);
        advance_ms(400);
        befall(mishap);
        advance_ms(1000);
        EXPECT(count_events(TYD_SKILL_LANDED), lands);
        EXPECT(count_events(TYD_SKILL_INTERRUPTED), !lands);
        if (!lands) EXPECT(last_event(TYD_SKILL_INTERRUPTED)->reason, reasons[mishap]);
        EXPECT(mana(hero), lands ? 70 : mishap == DRAIN ? 29 : 100);
        EXPECT(cooldown_left(hero), TYD_MS(lands ? 4600 : mishap <= HURT ? 4000 : 0));
    }
}

Test(skills, an_area_takes_the_nearest_of_the_right_side) {
    open_with("name,for_players,range,radius,area,arc,max_targets,cast_ms,damage,healing\n"
              "nova,yes,,5,,,2,,1\nsplash,yes,6,2,,,,,10\ncone,yes,,7,,90,,,100\n"
              "rain,yes,9,1,ground,,,500,500\nhymn,yes,,3,,,,,,7\n");
    tyd_actor behind = wolf_at(-1, 0), aside = wolf_at(3, 3.1), beyond = wolf_at(6.5, 0),
              mate = UNIT(.zone = zone, .at = {2, 0});
    EXPECT(USE("nova"), TYD_SKILL_OK);
    EXPECT(USE("splash", .target = wolf), TYD_SKILL_OK);
    EXPECT(USE("cone", .at = {90, 0}), TYD_SKILL_OK);
    EXPECT(USE("rain", .target = aside), TYD_SKILL_OK);
    put(aside, 3, 5);
    put(behind, 3, 3);
    advance_ms(1000);
    cr_assert(lost(wolf) == 110 && lost(behind) == 501 && lost(aside) == 1 && lost(beyond) == 110);
    EXPECT(USE("cone", .at = {0, 0}), TYD_SKILL_OK);
    EXPECT(last_event(TYD_SKILL_LANDED)->amount + lost(mate), 0);
    hurt(hero, 10);
    hurt(mate, 10);
    put(behind, 1, 1);
    EXPECT(USE("hymn"), TYD_SKILL_OK);
    cr_assert(lost(hero) == 3 && lost(mate) == 3 && lost(behind) == 501);
}

Test(skills, players_of_other_teams_are_foes) {
    open_with("name,for_players,range,damage,healing\nbolt,yes,6,10\nmend,yes,6,,4\n");
    tyd_actor rival = UNIT(.zone = zone, .stats = TYD_STATS({"team", 2000}));
    EXPECT(USE("bolt", .target = rival), TYD_SKILL_WRONG_TARGET);
    set_base(hero, "team", 1);
    EXPECT(USE("bolt", .target = rival), TYD_SKILL_OK);
    EXPECT(USE("mend", .target = rival), TYD_SKILL_WRONG_TARGET);
    EXPECT(use_as(rival, (tyd_skill_def){.name = "mend"}), TYD_SKILL_OK);
    EXPECT(lost(rival), 6);
}

Test(skills, one_can_interrupt_and_taunt_a_monster) {
    open_with(
        "name,for_players,range,cast_ms,interrupts,taunt_ms\nbolt,,9,900\nshout,yes,6,,yes,99\n");
    EXPECT(use_as(wolf, (tyd_skill_def){"bolt", .target = hero}), TYD_SKILL_OK);
    EXPECT(USE("shout", .target = wolf), TYD_SKILL_OK);
    EXPECT(last_event(TYD_SKILL_INTERRUPTED)->other.bits, hero.bits);
    cr_assert_str_eq(last_event(TYD_MONSTER_TARGET)->name, "taunt");
}

Test(skills, a_shared_cooldown_holds_back_only_those_that_have_one) {
    open_with(
        "name,for_players,cooldown_ms,shared_cooldown_ms\na,yes,0,1500\nb,yes,0,500\nc,yes,0\n");
    EXPECT(USE("a"), TYD_SKILL_OK);
    advance_ms(1499);
    EXPECT(USE("b"), TYD_SKILL_NOT_READY);
    EXPECT(USE("c"), TYD_SKILL_OK);
    advance_ms(1);
    EXPECT(USE("b"), TYD_SKILL_OK);
}

Test(skills, cooldowns_are_bounded_and_none_is_dropped) {
    static char table[8000] = "name,for_players,cooldown_ms\n";
    for (int i = 0; i < 300; i++) sprintf(table + strlen(table), "s%d,yes,5000\n", i);
    open_with(table);
    for (int i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        EXPECT(USE(name), i < TYD_COOLDOWNS_MAX - 1 ? TYD_SKILL_OK : TYD_SKILL_NOT_READY);
    }
    advance_ms(5000);
    EXPECT(USE("s299"), TYD_SKILL_OK);
}

Test(skills, a_pool_fills_to_its_most_and_then_has_no_timer) {
    open_with("name,for_players,cooldown_ms,cost,pool\nbolt,yes,0,25\nroar,yes,0,-40,rage\n");
    set_base(hero, "mana_regen", 10);
    EXPECT(mana(hero) + metric("timers"), 100);
    EXPECT(USE("bolt"), TYD_SKILL_OK);
    advance_ms(2000);
    EXPECT(last_event(TYD_STAT_CHANGED)->amount, TYD_FIXED(95));
    advance_ms(1000);
    EXPECT(mana(hero) + metric("timers"), 100);
    apply(hero, "wise", NOBODY);
    advance_ms(1000);
    hurt(hero, 100);
    EXPECT(mana(hero) + metric("timers"), 100);

    hero = UNIT(.stats = TYD_STATS({"rage", 0}, {"max_rage", 50000}, {"rage_regen", -20000}));
    EXPECT(USE("bolt"), TYD_SKILL_CANT_PAY);
    cr_assert(USE("roar") == TYD_SKILL_OK && USE("roar") == TYD_SKILL_OK);
    EXPECT(tyd_unit_stat(peek(hero), "rage"), TYD_FIXED(50));
    advance_ms(3000);
    EXPECT(tyd_unit_stat(peek(hero), "rage") + (int64_t)metric("timers"), 0);
}

Test(skills, a_buff_can_give_a_pool_and_a_save_keeps_what_is_over_the_base) {
    open_with("name,for_players,cost\nbolt,yes,5\n");
    tyd_actor novice = UNIT(0);
    apply(novice, "wise", NOBODY);
    EXPECT(mana(novice), 50);
    apply(hero, "wise", NOBODY);
    set_base(hero, "mana", 999);
    uint8_t saved[300];
    size_t size = 0;
    AS(stage.director) size = tyd_unit_save(ctx, tyd_unit_of(ctx, hero), saved, sizeof saved);
    EXPECT(mana(UNIT(.saved = {saved, size})), 150);
}

#define COSTLY "name,for_players,cooldown_ms,cost\nbolt,yes,60000,40\n"

Test(skills, a_passage_keeps_cooldowns_and_pools) {
    open_with(COSTLY);
    set_base(hero, "mana_regen", 1);
    EXPECT(USE("bolt"), TYD_SKILL_OK);
    const tyd_actor stops[] = {ZONE(.core = 1), zone};
    for (size_t i = 0; i < 2; i++, advance_ms(1500)) {
        AS(stage.director) OK(tyd_unit_pass(ctx, hero, stops[i], (tyd_point){0}, TYD_NO_BODY));
    }
    cr_assert(last_event(TYD_UNIT_PASSED)->other.bits != hero.bits);
    hero = last_event(TYD_UNIT_PASSED)->other;
    EXPECT(cooldown_left(hero), TYD_SEC(57));
    EXPECT(mana(hero), 62);
}

Test(skills, a_save_keeps_them_and_its_cooldowns_run_on) {
    open_with(COSTLY);
    uint8_t saved[200] = {0};
    size_t size = 0;
    AS(stage.director) tyd_unit_save(ctx, tyd_unit_of(ctx, hero), saved, sizeof saved);
    EXPECT(saved[3], 1); /* the format that 0.1.0 reads */
    EXPECT(USE("bolt"), TYD_SKILL_OK);
    AS(stage.director) size = tyd_unit_save(ctx, tyd_unit_of(ctx, hero), saved, sizeof saved);
    advance_ms(15000);
    hero = UNIT(.saved = {saved, size}, .stats = TYD_STATS({"max_mana", 100000}));
    cr_assert(cooldown_left(hero) == TYD_SEC(45) && mana(hero) == 60);
    EXPECT(USE("bolt"), TYD_SKILL_NOT_READY);
    advance_ms(45000);
    EXPECT(cooldown_left(UNIT(.saved = {saved, size})), 0);
    AS(stage.director) {
        for (size_t cut = 1; cut < size; cut++)
            EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.saved = {saved, cut}}, NULL), TYD_INVALID);
    }
}

static void use_again(tyd_ctx *ctx, const tyd_buff *buff) {
    tyd_buff_remove(ctx, tyd_self(ctx), &(tyd_buff_filter){.name = "echo"});
    tyd_skill_use(ctx, tyd_self(ctx), &(tyd_skill_def){.name = "echo"});
}

Test(skills, one_whose_buff_uses_it_again_comes_to_an_end) {
    open_with("name,for_players,cooldown_ms,buffs\necho,yes,0,echo\n");
    world.on_apply = use_again;
    EXPECT(USE("echo"), TYD_SKILL_OK);
    EXPECT(count_events(TYD_SKILL_LANDED), TYD_TRIGGER_DEPTH_MAX);
    expect_log("buffs keep triggering each other");
}

Test(skills, a_brain_uses_one_under_every_drive_and_does_not_hit_as_it_casts) {
    static const char *const drives[] = {"managed", "self", "event", "hybrid"};
    for (size_t d = 0; d < 4; d++, close_world()) {
        open_with("name,range,cast_ms,cooldown_ms,cost,damage\nbolt,9,1000,2000,5,7\n");
        char table[99];
        snprintf(table, sizeof table, "name,brain,drive,attack_range,damage\nmage,mage,%s,9,1\n",
                 drives[d]);
        OK(load_table("monsters", table));
        tyd_actor mage = UNIT(.zone = zone, .monster = "mage");
        AS(stage.director) OK(tyd_monster_add_threat(ctx, mage, hero, TYD_FIXED(99)));
        advance_ms(8900);
        EXPECT(count_events(TYD_SKILL_LANDED), 3);
        bool is_casting = false;
        for (const tyd_unit_event *each = world.events; each < world.events + world.event_count;
             each++) {
            is_casting ^= each->event == TYD_SKILL_BEGAN || each->event == TYD_SKILL_LANDED;
            EXPECT(is_casting && each->event == TYD_MONSTER_HIT, false);
        }
        cr_assert(count_events(TYD_MONSTER_HIT) >= 3);
    }
}
