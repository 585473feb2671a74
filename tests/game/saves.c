/* Saving a unit, and restoring it. */
#include <stdio.h>

#include "game/world.h"

TestSuite(saves, .fini = close_world);

#define TABLE                                                                                      \
    "name,duration_ms,period_ms,effect,amount,offline,max_stacks,stack_expiry,modifiers,diminish," \
    "ends_with_source\n"                                                                           \
    "pause,600000,,,,pause\nrun,600000,7000,damage,1,run\ndrop,600000,,,,drop\nbrief,5000,,,,"     \
    "run\n"                                                                                        \
    "wall,,,shield,300\nmarks,10000,,,,,3,each\nvigour,,,,,,,,max_hp+100\nfear,8000,,,,,,,,"       \
    "fear\nlink,,,,,,,,,,true\n"

static uint8_t saved[4096];

static tyd_bytes save(tyd_actor unit) {
    size_t size = 0;
    AS(stage.director) size = tyd_unit_save(ctx, tyd_unit_of(ctx, unit), saved, sizeof saved);
    return tyd_bytes_of(saved, size);
}

/* In a new run, this long after the start of the last. */
static tyd_actor restore_later(tyd_bytes bytes, tyd_duration later, const char *table) {
    close_world();
    open_world(1, table);
    tyd_sim_set_wall_time(stage.sim, TYD_SEC(1893456000) + later);
    return UNIT(.saved = bytes);
}

Test(saves, each_offline_rule_decides_what_is_left) {
    open_world(1, TABLE);
    tyd_actor unit = UNIT(0);
    const char *const names[] = {"pause", "run", "drop", "brief"};
    for (size_t i = 0; i < 4; i++) apply(unit, names[i], NOBODY);
    unit = restore_later(save(unit), TYD_SEC(240), TABLE);
    EXPECT(buff_of(unit, "pause").remaining, TYD_SEC(600));
    EXPECT(buff_of(unit, "run").remaining, TYD_SEC(360));
    EXPECT(buff_of(unit, "drop").stacks + buff_of(unit, "brief").stacks, 0);
    advance_ms(6000);
    EXPECT(count_events(TYD_BUFF_TICKED), 1);
    EXPECT(last_event(TYD_BUFF_TICKED)->time, TYD_SEC(5));
}

Test(saves, a_wall_clock_that_has_gone_back_adds_no_time) {
    open_world(1, TABLE);
    tyd_actor unit = UNIT(0);
    apply(unit, "run", NOBODY);
    EXPECT(buff_of(restore_later(save(unit), -TYD_DAYS(1), TABLE), "run").remaining, TYD_SEC(600));
}

static tyd_actor veteran(void) {
    open_world(1, TABLE);
    tyd_actor unit = UNIT(.stats = TYD_STATS({"attack", 1500}));
    apply(unit, "vigour", unit);
    apply(unit, "wall", stage.director);
    apply(unit, "link", stage.director);
    apply(unit, "fear", NOBODY);
    apply(unit, "marks", NOBODY);
    advance_ms(2000);
    apply(unit, "marks", NOBODY);
    AS(stage.director) {
        OK(tyd_unit_heal(ctx, unit, 80, NOBODY));
        OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 120}));
    }
    return unit;
}

static void expect_veteran(tyd_actor unit) {
    EXPECT(tyd_unit_hp(peek(unit)), 180);
    EXPECT(tyd_unit_base(peek(unit), "attack"), 1500);
    EXPECT(buff_of(unit, "vigour").source.bits, unit.bits);
    EXPECT(buff_of(unit, "wall").shield, 180);
    EXPECT(buff_of(unit, "wall").source.bits + buff_of(unit, "link").stacks, 0);
    advance_ms(8000);
    EXPECT(buff_of(unit, "marks").stacks, 1);
    apply(unit, "fear", NOBODY);
    EXPECT(buff_of(unit, "fear").remaining, TYD_SEC(4));
}

Test(saves, hp_bases_shields_stacks_and_diminishing_returns_come_back) {
    expect_veteran(restore_later(save(veteran()), TYD_SEC(2), TABLE));
}

Test(saves, one_of_version_1_opens) {
    static const char frozen[] =
        "\x54\x59\x55\x01\x1a\x46\xe8\x33\xad\x0a\x94\x00\x00\x00\x00\x00\x00\x00\x00\xb4\x00\x02"
        "\x00\x06\x6d\x61\x78\x5f\x68\x70\x00\x00\x00\x00\x00\x01\x86\xa0\x00\x06\x61\x74\x74\x61"
        "\x63\x6b\x00\x00\x00\x00\x00\x00\x05\xdc\x00\x00\x00\x01\x00\x04\x66\x65\x61\x72\x01\x00"
        "\x00\x00\x03\x7e\x11\xd6\x00\x00\x04\x00\x06\x76\x69\x67\x6f\x75\x72\x02\x00\x00\x00\x00"
        "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x01"
        "\x00\x01\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x04\x77\x61\x6c\x6c\x00\x00\x00\x00\x00\x00"
        "\x00\x01\x2c\x00\x00\x00\x00\x00\x00\x00\xb4\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x01\x00"
        "\x01\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x04\x66\x65\x61\x72\x00\x00\x00\x00\x00\x00\x00"
        "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x01\x00\x01"
        "\x00\x00\x00\x01\x65\xa0\xbc\x00\x00\x05\x6d\x61\x72\x6b\x73\x00\x00\x00\x00\x00\x00\x00"
        "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x7f\xff\xff\xff\xff\xff\xff\xff\x00\x02\x00\x02"
        "\x00\x00\x00\x01\xdc\xd6\x50\x00\x00\x00\x00\x02\x54\x0b\xe4\x00";
    open_world(1, TABLE);
    expect_veteran(restore_later(tyd_bytes_of(frozen, sizeof frozen - 1), TYD_SEC(2), TABLE));
}

/* Made 2 s in, with 70 hp, and half an hour left of the hour's cooldown of "nova". */
Test(saves, one_of_version_2_opens) {
    static const char frozen[] =
        "\x54\x59\x55\x02\x1a\x46\xe8\x33\xad\x0a\x94\x00\x00\x00\x00\x00\x00\x00\x00\x46\x00\x00"
        "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x04\x6e\x6f\x76\x61\x00\x00\x03\x46\x30\xb8\xa0\x00"
        "\x00\x00\x01\xa3\x18\x5c\x50\x00";
    open_world(1, TABLE);
    tyd_actor unit = restore_later(tyd_bytes_of(frozen, sizeof frozen - 1), TYD_SEC(4), TABLE);
    EXPECT(tyd_unit_hp(peek(unit)), 70);
    AS(stage.director) {
        tyd_cooldown cooldown;
        OK(tyd_unit_cooldown(ctx, tyd_unit_of(ctx, unit), 0, &cooldown));
        EXPECT(strcmp(cooldown.name, "nova"), 0);
        EXPECT(cooldown.ends - cooldown.began, TYD_HOURS(1));
        EXPECT(cooldown.ends - tyd_now(ctx), TYD_MINUTES(30) - TYD_SEC(2));
    }
}

Test(saves, buffs_are_fitted_to_a_table_that_has_changed) {
    tyd_actor unit = restore_later(
        save(veteran()), 0, "name,period_ms,effect,amount\nmarks,1000,damage,5\nwall,,shield,50\n");
    expect_log("the saved buff \"vigour\" is left out: the table has no such row");
    EXPECT(buff_of(unit, "marks").stacks, 1);
    EXPECT(buff_of(unit, "wall").shield, 50);
    advance_ms(1000);
    EXPECT(last_event(TYD_UNIT_DAMAGED)->shield, 5);
    EXPECT(tyd_unit_hp(peek(unit)), 100);
}

Test(saves, the_dead_stay_dead) {
    open_world(1, TABLE);
    tyd_actor unit = UNIT(0);
    AS(stage.director) OK(tyd_unit_damage(ctx, unit, &(tyd_damage){.amount = 100}));
    unit = UNIT(.saved = save(unit));
    AS(stage.director) OK(tyd_unit_heal(ctx, unit, 1, NOBODY));
    EXPECT(tyd_unit_hp(peek(unit)), 0);
}

Test(saves, a_unit_on_another_core_answers_with_its_save) {
    open_world(2, TABLE);
    tyd_actor far = spawn_unit(PUPPET(1), (tyd_unit_def){.hp = 7});
    AS(stage.director)
    OK(tyd_ask(ctx, &(tyd_ask_def){far, TYD_OP_SAVE_UNIT, OP_NOTE, .timeout = 0}));
    EXPECT(stage.journal[0].msg.body.size, save(UNIT(0)).size);
}

Test(saves, a_damaged_one_is_refused_or_harmless) {
    tyd_bytes bytes = save(veteran());
    AS(stage.director) {
        for (size_t size = 1; size < bytes.size; size++) {
            EXPECT(tyd_unit_spawn(ctx, &(tyd_unit_def){.saved = {saved, size}}, NULL), TYD_INVALID);
        }
        for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
            saved[bit / 8] ^= 1 << bit % 8;
            tyd_status status = tyd_unit_spawn(ctx, &(tyd_unit_def){.saved = bytes}, NULL);
            if (bit / 8 <= 3) EXPECT(status, bit / 8 == 3 ? TYD_UNSUPPORTED : TYD_INVALID);
            saved[bit / 8] ^= 1 << bit % 8;
        }
    }
    advance_ms(20000);
    EXPECT(metric("actors_failed"), 0);
}

Test(saves, only_so_many_categories_of_diminishing_returns_come_back) {
    enum { WRITTEN = 1100, RESTORED = 1024, EACH_SIZE = 2 + 4 + 1 + 8, COUNTS_SIZE = 4 + 2 };
    static uint8_t room[sizeof saved + WRITTEN * EACH_SIZE];
    open_world(1, TABLE);
    tyd_bytes plain = save(UNIT(0));
    tyd_writer writer = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&writer, tyd_bytes_of(plain.data, plain.size - COUNTS_SIZE));
    tyd_write_u32(&writer, WRITTEN);
    for (int i = 0; i < WRITTEN; i++) {
        char name[16];
        snprintf(name, sizeof name, "%04d", i);
        tyd_write_text(&writer, name);
        tyd_write_u8(&writer, 1);
        tyd_write_i64(&writer, TYD_SEC(1));
    }
    tyd_write_u16(&writer, 0);
    EXPECT(save(UNIT(.saved = tyd_written(&writer))).size, plain.size + RESTORED * EACH_SIZE);
}
