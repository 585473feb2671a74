/* Transactions that would wait for each other for ever. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdio.h>

#include "vault.h"

TestSuite(circles, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_actor puppet;

Test(circles, the_three_usual_vaults_have_a_core_each) {
    plan.sim.cores = 4;
    open_vaults();
    unsigned cores = 1U << tyd_actor_core(vault_of("ann")) | 1U << tyd_actor_core(vault_of("bob")) |
                     1U << tyd_actor_core(vault_of("cal"));
    EXPECT(__builtin_popcount(cores), 3);
}

static int ring_size;

static tyd_status pay_the_next(tyd_ctx *ctx) {
    tyd_bytes key = tyd_actor_key(ctx);
    char next[] = {(char)('A' + (*(const char *)key.data - 'A' + 1) % ring_size), 0};
    SAVED->gold -= 1;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    return CALL(next, OP_ADD, NUMBER(10));
}

Test(circles, all_finish_unseen_by_their_senders_however_long_the_circle) {
    for (ring_size = 2; ring_size < 50; ring_size = 2 * ring_size - 1) {
        ON_ONE_CORE_AND_MANY {
            for (int i = 0; i < ring_size; i++)
                ask_vault_to((char[]){(char)('A' + i), 0}, pay_the_next);
            advance_ms(100);
            EXPECT(stage.entries, ring_size);
            for (int i = 0; i < ring_size; i++) OK(stage.journal[i].value);
            for (int i = 0; i < ring_size; i++) EXPECT(GOLD(((char[]){(char)('A' + i), 0})), 9);
            EXPECT(metric("transactions_rerun"), 1);
            EXPECT(metric("handler_errors") + metric("deadlocks"), 0);
        }
    }
}

/* It has its age from its first call, but closes the circle last. */
static tyd_status be_older(tyd_ctx *ctx) {
    say(ctx, 1);
    TYD_TRY(CALL("cal", OP_ADD, NUMBER(1)));
    TYD_TRY(tyd_sleep(ctx, TYD_MS(10)));
    return CALL("bob", OP_ADD, NUMBER(1));
}

static tyd_status be_younger(tyd_ctx *ctx) {
    say(ctx, 2);
    SAVED->gold += 10;
    return CALL("ann", OP_ADD, NUMBER(10));
}

Test(circles, the_younger_runs_again_whichever_closes_the_circle) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", be_older);
        advance_ms(5);
        run_in_vault("bob", be_younger);
        advance_ms(20);
        EXPECT_SAID(1, 2, 2);
        EXPECT_GOLD(10, 11, 1);
    }
}

static tyd_request kept;

static tyd_status keep_request(tyd_ctx *ctx) {
    return tyd_request_keep(ctx, own_message, &kept);
}

static tyd_status answer_and_be_younger(tyd_ctx *ctx) {
    TYD_TRY(tyd_request_answer(ctx, kept, 1234, TYD_NO_BODY));
    EXPECT(tyd_request_answer(ctx, kept, TYD_OK, TYD_NO_BODY), TYD_NOT_FOUND);
    return be_younger(ctx);
}

Test(circles, a_kept_request_is_answered_by_the_run_that_commits) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("bob", keep_request);
        run_in_vault("ann", be_older);
        advance_ms(5);
        run_in_vault("bob", answer_and_be_younger);
        advance_ms(20);
        EXPECT_SAID(1, 2, 2, 1234);
        EXPECT(metric("requests"), 0);
    }
}

static tyd_status ring_bob_both_ways(tyd_ctx *ctx) {
    return CALL("bob", OP_RING, NUMBER(4)) == TYD_NO_REPLY ? TYD_OK : TYD_CONFLICT;
}

static tyd_status send_and_then_call(tyd_ctx *ctx) {
    OK(SEND("bob", OP_RING, NUMBER(3)));
    return TRANSACT(ring_bob_both_ways);
}

Test(circles, a_call_that_goes_ahead_of_a_rerun_stays_behind_its_senders_messages) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", be_older);
        advance_ms(5);
        run_in_vault("bob", be_younger);
        RUN(PUPPET(0), send_and_then_call);
        advance_ms(20);
        EXPECT_SAID(1, 2, 3, 4, 2);
    }
}

static tyd_status call_ann_and_say_so(tyd_ctx *ctx) {
    SAVED->gold++;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    TYD_TRY(CALL("ann", OP_ADD, NUMBER(1)));
    return say(ctx, 3);
}

static tyd_status send_to_bob(tyd_ctx *ctx) {
    return SEND_TO_DO("bob", call_ann_and_say_so);
}

Test(circles, a_message_whose_handler_gives_way_is_not_overtaken_by_its_senders_call) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", send_to_bob);
        run_in_vault("ann", ring_bob_both_ways);
        advance_ms(50);
        EXPECT_SAID(3, 4);
    }
}

static tyd_status call_ann(tyd_ctx *ctx) {
    return CALL("ann", OP_ADD, NUMBER(1));
}

static tyd_status call_back_by_way_of_cal(tyd_ctx *ctx) {
    return CALL_TO_DO("cal", call_ann);
}

static tyd_status call_round_to_self(tyd_ctx *ctx) {
    say(ctx, call_ann(ctx));
    return CALL_TO_DO("bob", call_back_by_way_of_cal);
}

Test(circles, one_within_a_single_transaction_is_a_deadlock) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("ann", call_round_to_self);
        EXPECT_SAID(TYD_DEADLOCK, TYD_DEADLOCK);
        EXPECT_GOLD(0, 0, 0);
    }
}

static script *puppets_part;

static tyd_status call_the_puppet(tyd_ctx *ctx) {
    SAVED->gold++;
    return tyd_call(ctx, puppet, OP_SCRIPT, SCRIPT_BODY(puppets_part), NULL);
}

static tyd_status transact_with_ann(tyd_ctx *ctx) {
    return TRANSACT(call_ann);
}

Test(circles, so_is_one_through_an_ordinary_actor_even_if_that_transacts) {
    for (int transacts = 0; transacts < 2; transacts++) {
        puppets_part = transacts ? transact_with_ann : call_ann;
        ON_ONE_CORE_AND_MANY {
            puppet = PUPPET(tyd_actor_core(vault_of("bob")));
            ask_vault_to("ann", call_the_puppet);
            EXPECT_SAID(TYD_DEADLOCK);
            EXPECT(metric("transactions_rerun"), 0);
        }
    }
}

static tyd_actor last_puppet;

static tyd_status call_the_last_puppet(tyd_ctx *ctx) {
    return tyd_call(ctx, last_puppet, OP_SCRIPT, SCRIPT_BODY(call_ann), NULL);
}

Test(circles, so_is_one_through_ordinary_actors_on_several_cores) {
    plan.sim.cores = 4;
    open_vaults();
    puppets_part = call_the_last_puppet;
    puppet = PUPPET(tyd_actor_core(vault_of("bob")));
    last_puppet = PUPPET(tyd_actor_core(vault_of("cal")));
    ask_vault_to("ann", call_the_puppet);
    EXPECT_SAID(TYD_DEADLOCK);
}

static tyd_status call_the_other(tyd_ctx *ctx) {
    return say(ctx, CALL(is_vault(ctx, "ann") ? "bob" : "ann", OP_ADD, NUMBER(1)));
}

Test(circles, so_is_one_of_start_hooks_which_no_rerun_could_end) {
    plan.def.start_awaits = true;
    plan.on_start = call_the_other;
    ON_ONE_CORE_AND_MANY {
        vault_of("ann");
        EXPECT_SAID(TYD_DEADLOCK, TYD_OK);
    }
}

static tyd_status call_ann_soon(tyd_ctx *ctx) {
    SAVED->gold++;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    return call_ann(ctx);
}

Test(circles, a_handler_gives_way_to_a_stop_hook) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("bob", call_ann_soon);
        plan.on_stop = call_the_other;
        run_in_vault("ann", stop_vault);
        advance_ms(50);
        plan.on_stop = NULL;
        EXPECT_SAID(TYD_OK, TYD_OK);
        EXPECT_GOLD(1, 2, 0);
    }
}

static tyd_status call_bob_soon(tyd_ctx *ctx) {
    SAVED->gold += 10;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    return CALL("bob", OP_ADD, NUMBER(10));
}

Test(circles, one_that_gives_way_to_an_ordinary_actors_call_lets_that_go_first) {
    puppets_part = call_ann;
    ON_ONE_CORE_AND_MANY {
        puppet = PUPPET(0);
        ask_vault_to("ann", call_bob_soon);
        ask_vault_to("bob", call_the_puppet);
        advance_ms(20);
        EXPECT_SAID(TYD_OK, TYD_OK);
        EXPECT_GOLD(11, 11, 0);
    }
}

static tyd_status echo_off_the_puppet(tyd_ctx *ctx) {
    return tyd_call(ctx, puppet, OP_ECHO, TYD_NO_BODY, NULL);
}

static tyd_status have_bob_call_the_puppet(tyd_ctx *ctx) {
    return CALL_TO_DO("bob", echo_off_the_puppet);
}

Test(circles, a_caller_whose_answer_only_waits_for_the_disk_is_in_none) {
    ON_ONE_CORE_AND_MANY {
        load_three_vaults();
        puppet = PUPPET(0);
        SLOW_DISK(20);
        RUN(puppet, call_ann);
        ask_vault_to("ann", have_bob_call_the_puppet);
        advance_ms(100);
        EXPECT_SAID(TYD_OK);
    }
}

static tyd_status say_one(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    return say(ctx, 1);
}

static tyd_status pay_bob_and_sleep(tyd_ctx *ctx) {
    TYD_TRY(CALL("bob", OP_ADD, NUMBER(1)));
    return tyd_sleep(ctx, TYD_MS(10));
}

Test(circles, a_member_that_a_reload_finds_held_migrates_as_soon_as_it_is_let_go) {
    open_vaults();
    run_in_vault("ann", pay_bob_and_sleep);
    plan.def = (tyd_actor_def){.saved_version = 1, .on_migrate = say_one};
    reload_vaults();
    EXPECT_NOTHING_SAID();
    advance_ms(10);
    EXPECT_SAID(1, 1);
}

static tyd_status pay_bob_twice(tyd_ctx *ctx) {
    TYD_TRY(CALL("bob", OP_ADD, NUMBER(1)));
    TYD_TRY(tyd_sleep(ctx, TYD_MS(10)));
    return CALL("bob", OP_ADD, NUMBER(1));
}

Test(circles, a_reload_between_two_calls_to_a_member_has_the_whole_run_again) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("ann", pay_bob_twice);
        reload_vaults();
        advance_ms(50);
        EXPECT_SAID(TYD_OK);
        EXPECT(metric("transactions_rerun"), 1);
        EXPECT(GOLD("bob"), 2);
    }
}
