/* The arithmetic of stats, against a model. */
#include <stdio.h>

#include "game/world.h"

TestSuite(stats, .fini = close_world);

static tyd_fixed result_of(tyd_fixed base, const char *modifiers, uint64_t stacks) {
    char table[400];
    snprintf(table, sizeof table, "name,max_stacks,modifiers\nb,1000,\"%s\"\n", modifiers);
    OK(load_table("buffs", table));
    tyd_actor unit = UNIT(.stats = TYD_STATS({"x", base}));
    AS(stage.director)
    OK(tyd_buff_apply(ctx, unit, &(tyd_buff_def){.name = "b", .stacks = stacks}));
    return tyd_unit_stat(peek(unit), "X");
}

Test(stats, the_result_is_rounded_down_once_and_never_overflows) {
    open_world(1, "name");
    EXPECT(result_of(1, "x*0.5|x*0.5|x*4", 1), 1);
    EXPECT(result_of(10, "x + 33,3 %", 1), 13);
    EXPECT(result_of(-10, "x+33.3%", 1), -14);
    EXPECT(result_of(TYD_FIXED(10), "x-20", 1), TYD_FIXED(-10));
    EXPECT(result_of(TYD_FIXED(3), "x*0.5|x*2", 60), TYD_FIXED(3));
    EXPECT(result_of(TYD_FIXED(1), "x*1.001", 1000), 2716);
    EXPECT(result_of(TYD_STAT_LIMIT, "x+1e12|x+1e12%|x*1e12", 1000), TYD_STAT_LIMIT);
    EXPECT(result_of(-TYD_STAT_LIMIT, "x*1e12", 1000), -TYD_STAT_LIMIT);
    EXPECT(result_of(TYD_STAT_LIMIT, "x*0.001", 1000), 0);
    EXPECT(result_of(5, "x*0", 1), 0);
    EXPECT(result_of(5, "x+1|x=-2.5", 3), -2500);
    EXPECT(result_of(5, "crit-chance+1|x×2", 1), 10);
}

enum { KINDS = 12, STATS = 3 };

typedef struct {
    char name[16];
    int stat, operation, amount, stacks; /* a multiplier is in tenths */
    bool is_grouped;
} kind;

static const char *const stat_names[STATS] = {"attack", "speed", "max_hp"};

static void make_table(kind kinds[KINDS], unsigned *random, bool is_plain) {
    char table[2000] = "name,max_stacks,stack_expiry,group,modifiers\n";
    for (int i = 0; i < KINDS; i++) {
        kind *each = &kinds[i];
        *each = (kind){"",
                       rand_r(random) % STATS,
                       rand_r(random) % (is_plain ? 3 : 4),
                       rand_r(random) % 120 - 50,
                       0,
                       !is_plain && rand_r(random) % 2};
        if (each->operation == TYD_MODIFIER_MULTIPLY) each->amount = abs(each->amount) % 20;
        snprintf(each->name, sizeof each->name, "b%d", i);
        static const char *const forms[] = {"%s%+d", "%s%+d%%", "%s*%de-1", "%s=%d"};
        char modifier[40];
        snprintf(modifier, sizeof modifier, forms[each->operation], stat_names[each->stat],
                 each->amount);
        size_t used = strlen(table);
        snprintf(table + used, sizeof table - used, "%s,2,%s,%s,%s\n", each->name,
                 i % 2 ? "each" : "", each->is_grouped ? "g" : "", modifier);
    }
    OK(load_table("buffs", table));
}

static tyd_fixed model(const kind kinds[KINDS], int stat, tyd_fixed base) {
    __int128 sum = base, percent = 100, over = 1, under = 100;
    for (const kind *each = kinds; each < kinds + KINDS; each++) {
        for (int i = 0; i < each->stacks && each->stat == stat; i++) {
            if (each->operation == TYD_MODIFIER_ADD) sum += 1000 * each->amount;
            if (each->operation == TYD_MODIFIER_PERCENT) percent += each->amount;
            if (each->operation == TYD_MODIFIER_MULTIPLY) over *= each->amount, under *= 10;
        }
    }
    over *= sum * (percent < 0 ? 0 : percent);
    return (tyd_fixed)(over / under - (over % under < 0));
}

static void change_one(tyd_actor unit, kind *chosen, bool adds) {
    AS(stage.director) {
        OK(adds
               ? tyd_buff_apply(ctx, unit, &(tyd_buff_def){.name = chosen->name})
               : tyd_buff_remove(ctx, unit, &(tyd_buff_filter){.name = chosen->name, .stacks = 1}));
    }
    chosen->stacks += adds ? chosen->stacks < 2 : -(chosen->stacks > 0);
}

Test(stats, they_follow_a_model_and_removing_all_buffs_in_any_order_restores_the_bases) {
    open_world(1, "name");
    for (unsigned seed = 0; seed < 100; seed++) {
        unsigned random = seed;
        kind kinds[KINDS];
        bool is_plain = seed % 2;
        make_table(kinds, &random, is_plain);
        tyd_stat bases[STATS];
        for (int i = 0; i < STATS; i++)
            bases[i] = (tyd_stat){stat_names[i], 1000 + rand_r(&random) % 500000};
        tyd_actor unit = UNIT(.stats = TYD_LIST(bases));
        const tyd_unit *seen = peek(unit);
        for (int turn = 0, live = 0; turn < 30 || live > 0; turn++) {
            kind *chosen = &kinds[rand_r(&random) % KINDS];
            if (turn >= 30 && chosen->stacks == 0) continue;
            live -= chosen->stacks;
            change_one(unit, chosen, turn < 30 && rand_r(&random) % 4);
            live += chosen->stacks;
            for (int i = 0; i < STATS && is_plain; i++) {
                EXPECT(tyd_unit_stat(seen, stat_names[i]), model(kinds, i, bases[i].value));
            }
        }
        for (int i = 0; i < STATS; i++) EXPECT(tyd_unit_stat(seen, stat_names[i]), bases[i].value);
    }
}

Test(stats, an_explanation_gives_each_modifier_and_what_beats_it) {
    open_world(1, "name,modifiers\nboots,speed+1|speed*2\nnet,speed=0\n");
    tyd_actor unit = UNIT(.stats = TYD_STATS({"speed", TYD_FIXED(4.5)}));
    apply(unit, "boots", stage.director);
    apply(unit, "net", NOBODY);
    char text[100];
    cr_assert_str_eq(tyd_unit_explain(peek(unit), "speed", text, sizeof text),
                     "0 = base 4.5, +1 boots (beaten by net), *2 boots (beaten by net), =0 net");
    cr_assert_str_eq(tyd_unit_explain(peek(unit), "speed", text, 17), "0 = base 4.5, +1");
    tyd_contribution part;
    OK(tyd_unit_contribution(peek(unit), "speed", 1, &part));
    cr_assert(part.operation == TYD_MODIFIER_MULTIPLY && part.amount == 2000 &&
              part.source.bits == stage.director.bits);
    EXPECT(tyd_unit_contribution(peek(unit), "speed", 3, &part), TYD_NOT_FOUND);
}
