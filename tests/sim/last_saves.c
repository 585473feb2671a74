/* What a clean stop keeps of persistent actors. */
#include <stdio.h>

#include "vault.h"

TestSuite(last_saves, .fini = close_vaults);

static tyd_status pay(tyd_ctx *ctx, const char *key, int64_t gold) {
    tyd_actor to;
    TYD_TRY(tyd_actor_for(ctx, "vault", tyd_text(key), &to));
    return tyd_send(ctx, to, OP_ADD, NUMBER(gold));
}

static void stop_and_reopen(void) {
    OK(tyd_runtime_stop(stage.runtime, NULL));
    plan.on_start = plan.on_stop = NULL;
    close_stage();
    open_vaults();
}

static void refund(tyd_ctx *ctx, const entry *last) {
    if (last->opcode != STOPPED) return;
    OK(pay(ctx, "loaded", 1));
    OK(pay(ctx, "unloaded", 1));
}

Test(last_saves, what_any_stop_hook_gives_back_is_kept) {
    plan.sim.cores = 2;
    open_vaults();
    call_vault("loaded", OP_ADD, 100);
    for (uint32_t i = 0; i < 3000; i++) PUPPET(i % 2);
    int64_t others = (int64_t)metric("actors") - 1;
    stage.notes_lives = true;
    stage.hook = refund;
    OK(tyd_runtime_stop(stage.runtime, NULL));
    int64_t refunds = (int64_t)stage.entries;
    cr_assert(refunds > 3000 && refunds <= others);
    stop_and_reopen();
    EXPECT(GOLD("loaded"), 100 + refunds);
    EXPECT(GOLD("unloaded"), refunds);
}

static tyd_status leave_all_to_the_heir(tyd_ctx *ctx) {
    if (*(const char *)tyd_actor_key(ctx).data == 'h' || own->gold == 0) return TYD_OK;
    OK(pay(ctx, "heir", own->gold));
    own->gold = 0;
    return TYD_OK;
}

Test(last_saves, persistent_actors_can_give_to_each_other_as_they_stop) {
    plan = (struct vault_plan){.sim.cores = 2, .on_stop = leave_all_to_the_heir};
    open_vaults();
    call_vault("heir", OP_ADD, 1);
    call_vault("ann", OP_ADD, 20);
    call_vault("bob", OP_ADD, 300);
    stop_and_reopen();
    EXPECT(GOLD("heir"), 321);
    EXPECT(GOLD("ann") + GOLD("bob"), 0);
}

enum { TRADERS = 20 };

static const char *key_of(int number) {
    static char key[16];
    snprintf(key, sizeof key, "%d", number);
    return key;
}

static tyd_status pay_someone(tyd_ctx *ctx) {
    if (pay(ctx, key_of((int)tyd_random(ctx, TRADERS)), 1) == TYD_OK) own->gold--;
    return TYD_OK;
}

static tyd_status begin_to_trade(tyd_ctx *ctx) {
    START(.every = TYD_MS(1), .opcode = OP_DO, .body = SCRIPT_BODY(pay_someone));
    return TYD_OK;
}

Test(last_saves, no_gold_is_lost_on_its_way_between_actors_that_trade_on_timers) {
    for (uint64_t seed = 1; seed <= 10; seed++, close_vaults()) {
        plan = (struct vault_plan){.sim = {.cores = 2, .seed = seed}, .on_start = begin_to_trade};
        open_vaults();
        tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(3));
        for (int i = 0; i < TRADERS; i++) vault_of(key_of(i));
        advance_ms(50);
        tyd_sim_stall(stage.sim, (uint32_t)seed % 2, TYD_MS(5));
        stop_and_reopen();
        int64_t sum = 0, moved = 0;
        for (int i = 0; i < TRADERS; i++) {
            sum += GOLD(key_of(i));
            moved += GOLD(key_of(i)) != 0;
        }
        cr_assert(sum == 0 && moved > 0);
    }
}

static tyd_status warm_up(tyd_ctx *ctx) {
    own->warmth = 7;
    return TYD_OK;
}

static tyd_status say_warmth(tyd_ctx *ctx) {
    return say(ctx, own->warmth);
}

static void open_with_100_changed(void) {
    open_vaults();
    for (int i = 0; i < 150; i++) call_vault(key_of(i), OP_ADD, 1);
    for (int i = 0; i < 100; i++) run_in_vault(key_of(i), warm_up);
}

/* Each stop hook awaits the disk, and only 16 have a stack at once. */
Test(last_saves, a_stop_goes_on_past_its_timeout_while_saves_make_progress) {
    plan = (struct vault_plan){.sim.limits =
                                   &(tyd_limits){.awaits = 16, .save_interval = TYD_HOURS(1)},
                               .on_stop = tyd_save};
    open_with_100_changed();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_SEC(3));
    OK(tyd_runtime_stop(stage.runtime, NULL));
    cr_assert_geq(tyd_sim_now(stage.sim), TYD_SEC(20));
    stop_and_reopen();
    for (int i = 0; i < 100; i++) run_in_vault(key_of(i), say_warmth);
    for (int i = 0; i < 100; i++) EXPECT(stage.journal[i].value, 7);
}

Test(last_saves, a_stop_without_progress_ends_and_counts_just_those_that_have_changed) {
    open_logged_stage((tyd_sim_def){0});
    close_stage();
    open_with_100_changed();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, TYD_MS(1));
    EXPECT(tyd_runtime_stop(stage.runtime, NULL), TYD_TIMEOUT);
    cr_assert_leq(tyd_sim_now(stage.sim), TYD_SEC(20));
    expect_log("changes that are not on the disk: 100\n");
}
