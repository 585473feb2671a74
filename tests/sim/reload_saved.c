/* Reloads and loads that add or retire what persistent actors have: types, parts and handlers. */
#include "changes.h"
#include "purse.pb-c.h"
#include "vault.h"

enum { OP_PAY = 7000, OP_PLAN, OP_BONUS };

static tyd_status pay(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    Purse *self = tyd_saved(ctx);
    self->gold += value_in(msg);
    return tyd_reply(ctx, msg, NUMBER(self->gold));
}

static tyd_status take_toll(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    ((Purse *)tyd_saved(ctx))->gold -= value_in(msg);
    return TYD_OK;
}

static tyd_status plan_pay(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return tyd_durable_start(
        ctx, &(tyd_durable_def){
                 .name = "wage", .after = TYD_SEC(10), .handler = "pay", .body = msg->body});
}

static tyd_status refusal;

static tyd_status give_bonus(tyd_ctx *ctx, void *state) {
    if (tyd_saved_is_new(ctx)) ((Purse *)tyd_saved(ctx))->gold = 50;
    return refusal;
}

static void give_tip(tyd_ctx *ctx, void *state) {
    ((Purse *)tyd_saved(ctx))->gold++;
}

#define CHEST(message, ...)                                        \
    GUILD(.actors = TYD_ACTORS(&(const tyd_actor_def){             \
              "chest", .is_persistent = true, .saved = &(message), \
              .handlers = TYD_HANDLERS({OP_PLAN, .fn = plan_pay}, __VA_ARGS__)}))
#define PAY \
    { OP_PAY, .fn = pay, .name = "pay" }
#define TOLL \
    { OP_PAY, .fn = take_toll, .name = "toll" }

static const tyd_module_def bare = GUILD();
static const tyd_module_def with_chest = CHEST(purse__descriptor, PAY);
static const tyd_module_def with_shut_chest = CHEST(purse__descriptor);
static const tyd_module_def with_toll = CHEST(purse__descriptor, TOLL);
static const tyd_module_def with_toll_and_pay =
    CHEST(purse__descriptor, TOLL, {OP_BONUS, .fn = pay, .name = "pay"});
static const tyd_module_def with_clashing_chest = CHEST(item__descriptor);
static const tyd_module_def with_bonus =
    GUILD(.actors =
              TYD_ACTORS(&(const tyd_actor_def){.extends = "vault",
                                                .stored_as = "bonus",
                                                .saved = &purse__descriptor,
                                                .on_start = give_bonus,
                                                .on_stop = give_tip,
                                                .handlers = TYD_HANDLERS({OP_BONUS, .fn = pay})}));

static void open_guild(void) {
    plan.sim = (tyd_sim_def){.cores = 2, .log_level = TYD_LOG_ERROR};
    open_vaults();
    CHANGE(&bare);
}

static tyd_actor chest(void) {
    tyd_actor actor = {0};
    AS(stage.director) OK(tyd_actor_for(ctx, "chest", tyd_text("oak"), &actor));
    return actor;
}

TestSuite(reload_saved, .init = open_guild, .fini = close_vaults, .timeout = 60);

Test(reload_saved, a_retired_type_stays_in_the_store_with_its_durable_timers) {
    CHANGE(&with_chest);
    tyd_actor first = chest();
    EXPECT(answer_of(first, OP_PAY, 5), 5);
    post(first, OP_PLAN, 100);
    advance_ms(1);
    CHANGE(&bare);
    advance_ms(20000);
    EXPECT(answer_of(first, OP_PAY, 5), -TYD_NOT_FOUND);
    EXPECT(metric("persistent_actors"), 0);
    EXPECT_COMPLAINT(try_change(&with_clashing_chest), TYD_CONFLICT, "gold");

    CHANGE(&with_chest);
    advance_ms(1);
    EXPECT(metric("durable_timers_fired"), 1);
    EXPECT(answer_of(first, OP_PAY, 0), 105);
}

Test(reload_saved, a_durable_timer_waits_for_its_handler_to_come_back) {
    CHANGE(&with_chest);
    post(chest(), OP_PLAN, 100);
    advance_ms(1);
    CHANGE(&with_shut_chest);
    advance_ms(30000);
    CHANGE(&with_chest);
    EXPECT(answer_of(chest(), OP_PAY, 0), 100);
}

static tyd_status pay_chest(tyd_ctx *ctx) {
    return tyd_send_to(ctx, "chest", tyd_text("oak"), OP_PAY, NUMBER(7));
}

/* It is stored, and then finds that it has no taker. */
static void strand_mail(const tyd_module_def *without_taker) {
    CHANGE(&with_chest);
    load_three_vaults();
    SLOW_DISK(10);
    run_in_vault("ann", pay_chest);
    CHANGE(without_taker);
    advance_ms(20000);
    SLOW_DISK(0);
    EXPECT(metric("mail_stuck"), 1);
}

Test(reload_saved, stored_mail_waits_for_its_handler_or_its_type_to_come_back) {
    for (int round = 1; round <= 2; round++) {
        strand_mail(round == 1 ? &with_shut_chest : &bare);
        CHANGE(&with_chest);
        advance_ms(1);
        EXPECT(answer_of(chest(), OP_PAY, 0), 7 * round);
    }
}

Test(reload_saved, stored_mail_goes_by_name_when_its_opcode_passes_to_another_handler) {
    strand_mail(&with_shut_chest);
    CHANGE(&with_toll);
    advance_ms(1000);
    EXPECT(metric("mail_stuck"), 1);
    CHANGE(&with_toll_and_pay);
    advance_ms(1000);
    EXPECT(answer_of(chest(), OP_BONUS, 0), 7);
}

Test(reload_saved, mail_that_an_earlier_run_has_left_is_delivered_once_when_its_type_is_loaded) {
    strand_mail(&bare);
    restart_after(TYD_SEC(1));
    CHANGE(&with_shut_chest);
    CHANGE(&with_chest);
    CHANGE(&with_shut_chest);
    CHANGE(&with_chest);
    advance_ms(2000);
    EXPECT(answer_of(chest(), OP_PAY, 0), 7);
}

Test(reload_saved, the_first_persistent_type_finds_the_timers_and_mail_of_an_earlier_run) {
    CHANGE(&with_chest);
    post(chest(), OP_PLAN, 100);
    advance_ms(1);
    CHANGE(&with_shut_chest);
    strand_mail(&bare);
    close_stage();
    open_stage(plan.sim);
    advance_ms(60000);
    CHANGE(&with_chest);
    advance_ms(2000);
    EXPECT(metric("mail_handled"), 1);
    EXPECT(metric("durable_timers_fired"), 1);
    EXPECT(answer_of(chest(), OP_PAY, 0), 107);
}

Test(reload_saved, an_extension_has_its_message_in_a_live_actor_and_keeps_it_while_retired) {
    EXPECT(call_vault("ann", OP_ADD, 3), 3);
    CHANGE(&with_bonus);
    EXPECT(call_vault("ann", OP_BONUS, 5), 55);
    CHANGE(&bare);
    EXPECT(call_vault("ann", OP_ADD, 1), 4);
    CHANGE(&with_bonus);
    EXPECT(call_vault("ann", OP_BONUS, 0), 56);
    EXPECT(metric("loads"), 1);

    crash_for(TYD_SEC(1));
    CHANGE(&with_bonus);
    EXPECT(call_vault("ann", OP_BONUS, 0), 56);
    EXPECT(GOLD("ann"), 4);
}

Test(reload_saved, an_extension_that_fails_to_start_leaves_nothing_saved) {
    EXPECT(call_vault("ann", OP_ADD, 3), 3);
    refusal = TYD_FAILED;
    CHANGE(&with_bonus);
    EXPECT(change_result.actors_failed, 1);
    advance_ms(1);
    refusal = TYD_OK;
    EXPECT(call_vault("ann", OP_BONUS, 0), 50);
    EXPECT(GOLD("ann"), 3);
}

Test(reload_saved, a_dry_run_stores_no_schema) {
    tyd_reload_def def = {.module = &with_clashing_chest};
    EXPECT(GOLD("ann"), 0);
    FAULTY_DISK(FULL);
    OK(tyd_runtime_check_reload(stage.runtime, &def, 1, NULL));
    EXPECT(try_reload(def), TYD_STORE_FAILED);
    FAULTY_DISK(SOUND);
    CHANGE(&with_chest);
    EXPECT_COMPLAINT(tyd_runtime_check_reload(stage.runtime, &def, 1, &change_error), TYD_CONFLICT,
                     "gold");
}
