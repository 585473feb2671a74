/* When a transaction's output goes, and what becomes of it and its members while it waits. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "vault.h"
#include "wire.h"

TestSuite(held_output, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_actor puppet;
static tyd_client visitor;

static void set_the_scene(void) {
    load_three_vaults();
    puppet = PUPPET(tyd_runtime_core_count(stage.runtime) - 1);
    AS(puppet) OK(tyd_subscribe(ctx, tyd_topic_of(OP_RING, 1), OP_NUMBER));
    stage.entries = 0;
}

static tyd_status tell_puppet(tyd_ctx *ctx) {
    return tyd_send(ctx, puppet, OP_NOTE, NUMBER(SAVED->gold));
}

static tyd_status earn_and_tell_everyone(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(tell_puppet(ctx));
    OK(tyd_publish(ctx, tyd_topic_of(OP_RING, 1), NUMBER(2)));
    OK(tyd_client_push(ctx, visitor, OP_NOTE, NUMBER(3)));
    OK(tyd_group_join(ctx, tyd_group_of(OP_RING, 1), visitor));
    return tyd_group_broadcast(ctx, tyd_group_of(OP_RING, 1), OP_NOTE, NUMBER(4));
}

Test(held_output, nobody_hears_of_a_change_before_it_is_on_the_disk) {
    ON_ONE_CORE_AND_MANY {
        tyd_sim_client *client = join_stage(&visitor);
        set_the_scene();
        SLOW_DISK(20);
        run_in_vault("ann", earn_and_tell_everyone);
        advance_ms(19);
        cr_assert(stage.entries == 0 && has_no_frame(client));
        advance_ms(1);
        EXPECT_JOURNAL({20, OP_NOTE, 1}, {20, OP_NUMBER, 2});
        expect_push(client, OP_NOTE, 3);
        expect_push(client, OP_NOTE, 4);
        crash_for(0);
        EXPECT(GOLD("ann"), 1);
    }
}

static tyd_status have_bob_tell(tyd_ctx *ctx) {
    return CALL_TO_DO("bob", tell_puppet);
}

static tyd_status read_bob_and_tell(tyd_ctx *ctx) {
    OK(CALL("bob", OP_ADD, NUMBER(0)));
    return tell_puppet(ctx);
}

Test(held_output, nor_by_way_of_a_caller_or_a_member_that_changes_nothing) {
    for (int is_bobs = 0; is_bobs < 2; is_bobs++) {
        ON_ONE_CORE_AND_MANY {
            set_the_scene();
            SLOW_DISK(20);
            run_in_vault(is_bobs ? "bob" : "ann", earn);
            run_in_vault("ann", is_bobs ? read_bob_and_tell : have_bob_tell);
            advance_ms(100);
            EXPECT_JOURNAL({20, OP_NOTE, 0});
        }
    }
}

static tyd_status warm_up_and_tell(tyd_ctx *ctx) {
    SAVED->warmth++;
    return tell_puppet(ctx);
}

static tyd_status say_warmth(tyd_ctx *ctx) {
    return say(ctx, SAVED->warmth);
}

Test(held_output, a_lazy_field_holds_nothing_back_and_a_clean_stop_keeps_it) {
    ON_ONE_CORE_AND_MANY {
        set_the_scene();
        SLOW_DISK(20);
        run_in_vault("ann", warm_up_and_tell);
        advance_ms(5010); /* its save is under way */
        run_in_vault("ann", warm_up_and_tell);
        EXPECT_JOURNAL({0, OP_NOTE, 0}, {5010, OP_NOTE, 0});
        restart_after(0);
        run_in_vault("ann", say_warmth);
        EXPECT_SAID(2);
    }
}

static tyd_status read_tell_and_sleep(tyd_ctx *ctx) {
    OK(read_bob_and_tell(ctx));
    return say(ctx, tyd_sleep(ctx, TYD_SEC(3)));
}

Test(held_output, a_wait_before_any_change_lets_output_and_members_go) {
    ON_ONE_CORE_AND_MANY {
        set_the_scene();
        run_in_vault("ann", read_tell_and_sleep);
        EXPECT(call_vault("bob", OP_ADD, 1), 1);
        advance_ms(3000);
        EXPECT_JOURNAL({0, OP_NOTE, 0}, {3000, SAID, TYD_OK});
    }
}

static tyd_status earn_tell_and_sleep(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(tell_puppet(ctx));
    return tyd_sleep(ctx, TYD_SEC(3));
}

Test(held_output, after_a_change_its_output_waits_for_the_end_however_long_it_sleeps_alone) {
    open_vaults();
    set_the_scene();
    run_in_vault("ann", earn_tell_and_sleep);
    advance_ms(4000);
    EXPECT_JOURNAL({3000, OP_NOTE, 1});
}

static tyd_status hold_bob_through_waits(tyd_ctx *ctx) {
    OK(CALL("bob", OP_ADD, NUMBER(1)));
    say(ctx, tyd_sleep(ctx, TYD_SEC(2)));
    say(ctx, tyd_work_call(ctx, "twice", NUMBER(600), 0, NULL));
    return say(ctx, tyd_call(ctx, puppet, OP_DOZE, NUMBER(5000), NULL));
}

Test(held_output, all_its_waits_together_hold_a_member_no_longer_than_the_limit) {
    ON_ONE_CORE_AND_MANY {
        set_the_scene();
        run_in_vault("ann", hold_bob_through_waits);
        ask_vault("bob", OP_ADD, 1);
        advance_ms(2000);
        EXPECT_JOURNAL({0, SAID, TYD_TIMEOUT}, {600, SAID, TYD_OK}, {1000, SAID, TYD_TIMEOUT},
                       {1000, OP_NOTE, 2});
    }
}

static tyd_status call_puppet(tyd_ctx *ctx) {
    return tyd_call(ctx, puppet, OP_ECHO, NUMBER(9), NULL);
}

static tyd_status earn_tell_and_call(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(tell_puppet(ctx));
    OK(call_puppet(ctx));
    SAVED->gold++;
    OK(tell_puppet(ctx));
    return TRANSACT(call_puppet);
}

Test(held_output, a_call_to_an_ordinary_actor_follows_earlier_commits_and_held_messages) {
    ON_ONE_CORE_AND_MANY {
        set_the_scene();
        SLOW_DISK(20);
        run_in_vault("ann", earn);
        run_in_vault("ann", earn_tell_and_call);
        advance_ms(100);
        EXPECT_JOURNAL({20, OP_NOTE, 2}, {20, OP_ECHO, 9}, {20, OP_NOTE, 3}, {20, OP_ECHO, 9});
    }
}

enum { FLOOD = 300 };

/* It sends more at each step than the gate lets go. */
static tyd_status flood(tyd_ctx *ctx) {
    for (int i = 0; i < FLOOD; i++) OK(tyd_send(ctx, puppet, OP_NOTE, TYD_NO_BODY));
    tyd_sim_spend(stage.sim, TYD_MS(1));
    return tyd_now(ctx) < TYD_MS(200)
               ? tyd_timer_start(ctx, &(tyd_timer_def){.opcode = OP_DO, .body = SCRIPT_BODY(flood)},
                                 NULL)
               : TYD_OK;
}

Test(held_output, an_actor_that_keeps_sending_does_not_hold_up_the_answers_of_others) {
    open_vaults();
    load_three_vaults();
    puppet = spawn_on(0, "roomy");
    SLOW_DISK(5);
    run_in_vault("ann", earn);
    run_in_vault("ann", flood);
    ask_vault_to("bob", earn);
    advance_ms(100);
    EXPECT_SAID(TYD_OK);
}
