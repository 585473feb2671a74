/* Messages from one persistent actor to another: their order, their errors, and crashes. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "vault.h"

TestSuite(mail, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_status pay_bob(tyd_ctx *ctx) {
    SAVED->gold -= 5;
    return SEND("bob", OP_ADD, NUMBER(5));
}

static tyd_status pay_bob_and_ask(tyd_ctx *ctx) {
    OK(pay_bob(ctx));
    SAVED->gold -= 2;
    return ask_from_vault(ctx, "cal", OP_ADD, NUMBER(2));
}

Test(mail, it_is_handled_once_whenever_the_crash_comes) {
    for (int ms = 5; ms < 60; ms += 10) {
        ON_ONE_CORE_AND_MANY {
            GOLD("ann");
            SLOW_DISK(10);
            run_in_vault("ann", pay_bob_and_ask);
            advance_ms(ms);
            crash_for(0);
            advance_ms(0);
            crash_for(0);
            bool is_paid = ms > 10;
            EXPECT_GOLD(-7 * is_paid, 5 * is_paid, 2 * is_paid);
        }
    }
}

static tyd_status ring_bob_many_times(tyd_ctx *ctx) {
    for (int i = 0; i < 300; i++) OK(SEND("bob", OP_RING, NUMBER(i)));
    return TYD_OK;
}

Test(mail, it_keeps_its_order_through_a_crash) {
    open_vaults();
    GOLD("ann");
    SLOW_DISK(10);
    run_in_vault("ann", ring_bob_many_times);
    advance_ms(15);
    plan.sim.cores = 3;
    crash_for(0);
    advance_ms(0);
    EXPECT(stage.entries, 300);
    for (int i = 0; i < 300; i++) EXPECT(stage.journal[i].value, i);
}

static tyd_status verdict;

static tyd_status earn_and_judge(tyd_ctx *ctx) {
    SAVED->gold++;
    say(ctx, 1);
    return verdict;
}

static tyd_status send_for_a_verdict(tyd_ctx *ctx) {
    return SEND_TO_DO("bob", earn_and_judge);
}

static tyd_status say_reason(tyd_ctx *ctx) {
    return say(ctx, own_notice.reason);
}

Test(mail, a_refusal_or_a_game_status_uses_it_up_and_its_sender_is_told) {
    plan.on_undelivered = say_reason;
    for (verdict = TYD_REFUSED; verdict < 2000; verdict += 1000) {
        ON_ONE_CORE_AND_MANY {
            run_in_vault("ann", send_for_a_verdict);
            advance_ms(5000);
            EXPECT_SAID(1, verdict);
            crash_for(0);
            EXPECT(GOLD("bob"), 0);
            EXPECT_NOTHING_SAID();
        }
    }
}

Test(mail, after_any_other_error_it_comes_again_ever_more_seldom) {
    ON_ONE_CORE_AND_MANY {
        verdict = TYD_FAILED;
        run_in_vault("ann", send_for_a_verdict);
        advance_ms(5000);
        EXPECT(metric("mail_stuck"), 1);
        verdict = TYD_OK;
        advance_ms(50000);
        EXPECT_JOURNAL({0, SAID, 1}, {1000, SAID, 1}, {3000, SAID, 1}, {7000, SAID, 1});
        EXPECT(GOLD("bob"), 1);
    }
}

static tyd_status ask_for_a_verdict(tyd_ctx *ctx) {
    return ask_from_vault(ctx, "bob", OP_DO, SCRIPT_BODY(earn_and_judge));
}

Test(mail, any_error_ends_an_ask_even_if_a_crash_has_taken_its_asker) {
    verdict = TYD_NOT_FOUND;
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", ask_for_a_verdict);
        advance_ms(5000);
        EXPECT_SAID(1, TYD_NOT_FOUND);
        run_in_vault("bob", stop_vault);
        SLOW_DISK(10);
        run_in_vault("ann", ask_for_a_verdict);
        advance_ms(15);
        crash_for(0);
        advance_ms(5000);
        EXPECT_SAID(1);
    }
}

static tyd_status say_gold(tyd_ctx *ctx) {
    return say(ctx, SAVED->gold);
}

static tyd_status call_bob(tyd_ctx *ctx) {
    return CALL_TO_DO("bob", say_gold);
}

static tyd_status send_ask_and_call(tyd_ctx *ctx) {
    OK(pay_bob(ctx));
    OK(ask_from_vault(ctx, "bob", OP_ADD, NUMBER(10)));
    OK(send_for_a_verdict(ctx));
    return call_bob(ctx);
}

Test(mail, a_call_does_not_overtake_it_and_it_has_its_usual_outcome) {
    plan.on_undelivered = say_reason;
    verdict = TYD_REFUSED;
    ON_ONE_CORE_AND_MANY {
        load_three_vaults();
        SLOW_DISK(10);
        run_in_vault("ann", pay_bob);
        run_in_vault("ann", send_ask_and_call);
        advance_ms(100);
        EXPECT_SAID(1, 20, TYD_OK, TYD_REFUSED);
        crash_for(0);
        EXPECT_GOLD(-10, 20, 0);
    }
}

static tyd_status call_bob_and_judge(tyd_ctx *ctx) {
    OK(call_bob(ctx));
    return verdict;
}

static tyd_status pay_and_transact(tyd_ctx *ctx) {
    OK(pay_bob(ctx));
    OK(ask_from_vault(ctx, "bob", OP_ADD, NUMBER(10)));
    EXPECT(TRANSACT(call_bob_and_judge), verdict);
    return TYD_OK;
}

Test(mail, nor_does_one_in_a_nested_transaction_whose_error_does_not_lose_it) {
    for (verdict = TYD_OK; verdict <= TYD_FAILED; verdict++) {
        ON_ONE_CORE_AND_MANY {
            run_in_vault("ann", pay_and_transact);
            EXPECT_SAID(15, TYD_OK);
            EXPECT_GOLD(-5, 15, 0);
        }
    }
}

static tyd_status send_until_full(tyd_ctx *ctx) {
    int64_t sent = 0;
    while (sent < 1000 && SEND("bob", OP_ADD, NUMBER(1)) == TYD_OK) sent++;
    SAVED->gold += sent;
    return say(ctx, sent > 0 && sent < 100);
}

Test(mail, a_send_past_mail_bytes_is_refused_until_there_is_room_again) {
    plan.sim.limits = &(tyd_limits){.mail_bytes = 4096};
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", send_until_full);
        run_in_vault("ann", send_until_full);
        EXPECT_SAID(1, 1);
        int64_t sent = GOLD("ann");
        EXPECT(GOLD("bob"), sent);
    }
}

static tyd_status send_both_ways(tyd_ctx *ctx) {
    tyd_actor bob;
    OK(tyd_actor_for(ctx, "vault", tyd_text("bob"), &bob));
    say(ctx, tyd_send(ctx, bob, OP_ADD, NUMBER(100)));
    return say(ctx, tyd_send_waiting(ctx, bob, OP_ADD, NUMBER(10), 0));
}

Test(mail, a_full_mailbox_refuses_a_send_but_not_one_that_would_wait) {
    plan.sim.limits = &(tyd_limits){.mailbox = 2};
    open_vaults();
    tyd_actor bob = vault_of("bob");
    post(bob, OP_ADD_SLOWLY, 10);
    advance_ms(0);
    AS(stage.director) for (int i = 0; i < 2; i++) OK(tyd_send(ctx, bob, OP_ADD, NUMBER(0)));
    run_in_vault("ann", send_both_ways);
    advance_ms(20);
    EXPECT_SAID(TYD_FULL, TYD_OK);
    EXPECT(GOLD("bob"), 12);
}
