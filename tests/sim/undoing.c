/* What an error takes back of a persistent actor's handler, and of the calls that it has made. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "vault.h"
#include "wire.h"

TestSuite(undoing, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_actor puppet;
static tyd_client visitor;
static script *ending;

static tyd_status refuse(tyd_ctx *ctx) {
    return TYD_REFUSED;
}

static tyd_status fail_quietly(tyd_ctx *ctx) {
    tyd_fail(ctx, TYD_REFUSED);
    return TYD_OK;
}

static tyd_status succeed(tyd_ctx *ctx) {
    return TYD_OK;
}

static tyd_status outgrow(tyd_ctx *ctx) {
    static const char large[TYD_VALUE_MAX];
    return tyd_set_bytes(ctx, &SAVED->seal, TYD_BODY(large));
}

static tyd_status do_everything(tyd_ctx *ctx) {
    const tyd_msg *message = own_message;
    SAVED->gold++;
    OK(tyd_durable_start(ctx, &(tyd_durable_def){"bell", "ring", .after = TYD_SEC(1)}));
    OK(CALL("bob", OP_ADD, NUMBER(10)));
    OK(SEND("cal", OP_ADD, NUMBER(100)));
    OK(tyd_store_put(ctx, tyd_text("key"), NUMBER(1)));
    OK(tyd_send(ctx, puppet, OP_NUMBER, NUMBER(1)));
    OK(tyd_publish(ctx, tyd_topic_of(OP_RING, 1), NUMBER(1)));
    OK(tyd_client_push(ctx, visitor, OP_NOTE, NUMBER(1)));
    OK(tyd_spawn(ctx, &(tyd_spawn_def){"puppet", .name = "child"}, NULL));
    OK(tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_SEC(1), .opcode = OP_RING}, NULL));
    OK(tyd_subscribe(ctx, tyd_topic_of(OP_RING, 2), OP_RING));
    OK(tyd_watch_start(ctx, puppet, OP_SAVED, NULL));
    OK(tyd_reply(ctx, message, TYD_NO_BODY));
    return ending(ctx);
}

static tyd_status say_if_key_is_there(tyd_ctx *ctx) {
    return say(ctx, tyd_store_get(ctx, tyd_text("key"), &(tyd_entry){0}));
}

static void expect_all_or_nothing(script *last, tyd_status outcome) {
    bool is_kept = outcome == TYD_OK;
    ending = last;
    ON_ONE_CORE_AND_MANY {
        puppet = PUPPET(plan.sim.cores - 1);
        AS(puppet) OK(tyd_subscribe(ctx, tyd_topic_of(OP_RING, 1), OP_NUMBER));
        tyd_sim_client *client = join_stage(&visitor);
        stage.entries = 0;
        ask_vault_to("ann", do_everything);
        EXPECT(stage.entries, 1 + 2 * is_kept);
        EXPECT_SAID(outcome);
        EXPECT(has_no_frame(client), !is_kept);
        EXPECT(tyd_runtime_find(stage.runtime, "child").bits != 0, is_kept);
        EXPECT(metric("subscriptions"), 1 + is_kept);
        AS(stage.director) OK(tyd_stop(ctx, puppet));
        advance_ms(2000);
        EXPECT(stage.entries, 3 * is_kept);
        crash_for(0);
        EXPECT_GOLD(3 * is_kept, 10 * is_kept, 100 * is_kept);
        RUN(stage.director, say_if_key_is_there);
        EXPECT_SAID(is_kept ? TYD_OK : TYD_NOT_FOUND);
    }
}

Test(undoing, a_handler_that_succeeds_keeps_all_that_it_has_done) {
    expect_all_or_nothing(succeed, TYD_OK);
}

Test(undoing, an_error_undoes_all_of_it_and_replaces_its_reply) {
    expect_all_or_nothing(refuse, TYD_REFUSED);
}

Test(undoing, so_does_a_failure_whatever_the_handler_returns) {
    expect_all_or_nothing(fail_quietly, TYD_REFUSED);
}

Test(undoing, so_does_a_state_over_4_mib_and_the_log_names_the_actor) {
    expect_all_or_nothing(outgrow, TYD_LIMIT);
    expect_log("vault \"ann\" would have");
}

static tyd_status ask_around_and_refuse(tyd_ctx *ctx) {
    OK(ask_from_vault(ctx, "bob", OP_ADD, NUMBER(1)));
    OK(tyd_ask(ctx, &(tyd_ask_def){puppet, OP_ECHO, .reply_opcode = OP_SAVED}));
    OK(tyd_work_ask(ctx,
                    &(tyd_work_ask_def){"twice", .body = NUMBER(1), .reply_opcode = OP_SAVED}));
    OK(tyd_store_ask(ctx, &(tyd_store_def){.reply_opcode = OP_SAVED, .key = tyd_text("key")}));
    OK(tyd_client_kick(ctx, visitor, 1234));
    return TYD_REFUSED;
}

Test(undoing, its_asks_and_jobs_end_cancelled_and_its_kick_stands) {
    ON_ONE_CORE_AND_MANY {
        puppet = PUPPET(0);
        tyd_sim_client *client = join_stage(&visitor);
        run_in_vault("ann", ask_around_and_refuse);
        EXPECT_SAID(TYD_CANCELLED, TYD_CANCELLED, TYD_CANCELLED, TYD_CANCELLED);
        EXPECT(stage.jobs_run + GOLD("bob") + metric("requests"), 0);
        expect_goodbye(client, TYD_PARTED_KICKED, 1234);
    }
}

static tyd_status log_in(tyd_ctx *ctx) {
    say(ctx, tyd_client_login(ctx, visitor, &(tyd_login_def){"ann", .second = TYD_REFUSE_SECOND}));
    return ending(ctx);
}

Test(undoing, a_login_that_is_undone_frees_its_account) {
    plan.has_login_gate = true;
    ON_ONE_CORE_AND_MANY {
        AS(stage.director) OK(tyd_subscribe(ctx, tyd_topic_of(TYD_CLIENT_CONNECTED, 0), OP_NOTE));
        for (int i = 0; i < 3; i++) {
            OK(call(connect_client(), OP_PING, TYD_NO_BODY));
            visitor.bits = (uint64_t)last_entry()->value;
            ending = i == 0 ? refuse : succeed;
            run_in_vault("ann", log_in);
        }
        EXPECT_SAID(TYD_OK, TYD_OK, TYD_EXISTS);
    }
}

static tyd_status pay_cal_and_refuse(tyd_ctx *ctx) {
    SAVED->gold += 1000;
    OK(CALL("cal", OP_ADD, NUMBER(1000)));
    OK(SEND("cal", OP_ADD, NUMBER(1000)));
    return ending(ctx);
}

static tyd_status pay_around_a_failing_call(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(CALL("bob", OP_ADD, NUMBER(2)));
    OK(CALL("cal", OP_ADD, NUMBER(3)));
    say(ctx, CALL_TO_DO("bob", pay_cal_and_refuse));
    return CALL("cal", OP_ADD, NUMBER(4));
}

Test(undoing, a_callees_error_undoes_only_that_call_and_its_own) {
    for (int fails = 0; fails < 2; fails++) {
        ending = fails ? fail_quietly : refuse;
        ON_ONE_CORE_AND_MANY {
            ask_vault_to("ann", pay_around_a_failing_call);
            EXPECT_SAID(TYD_REFUSED, TYD_OK);
            EXPECT_GOLD(1, 2, 7);
            crash_for(0);
            EXPECT_GOLD(1, 2, 7);
        }
    }
}

static tyd_status ignore_a_timeout(tyd_ctx *ctx) {
    tyd_actor bob;
    SAVED->gold++;
    OK(CALL("cal", OP_ADD, NUMBER(1)));
    OK(tyd_actor_for(ctx, "vault", tyd_text("bob"), &bob));
    say(ctx, tyd_call_within(ctx, bob, OP_ADD_SLOWLY, NUMBER(50), TYD_MS(10), NULL));
    return say(ctx, CALL("cal", OP_ADD, NUMBER(1)));
}

Test(undoing, a_call_that_times_out_undoes_the_whole_even_if_that_is_ignored) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("ann", ignore_a_timeout);
        advance_ms(100);
        EXPECT_SAID(TYD_TIMEOUT, TYD_TIMEOUT, TYD_TIMEOUT);
        EXPECT_GOLD(0, 0, 0);
    }
}

static tyd_status earn_save_earn_and_refuse(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(CALL("bob", OP_ADD, NUMBER(1)));
    OK(tyd_save(ctx));
    SAVED->gold++;
    OK(CALL("bob", OP_ADD, NUMBER(1)));
    return TYD_REFUSED;
}

Test(undoing, an_error_goes_back_only_as_far_as_a_save) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", earn_save_earn_and_refuse);
        EXPECT_GOLD(1, 1, 0);
    }
}

static tyd_status return_the_runtimes_number(tyd_ctx *ctx) {
    return TYD_FIRST_SERVICE_STATUS - 1;
}

Test(undoing, no_status_from_game_code_has_it_run_for_ever) {
    open_vaults();
    ask_vault_to("ann", return_the_runtimes_number);
    EXPECT_SAID(TYD_CONFLICT);
}

static tyd_status earn_and_fail(tyd_ctx *ctx) {
    SAVED->gold++;
    return tyd_fail(ctx, TYD_REFUSED);
}

static tyd_status send_what_is_refused(tyd_ctx *ctx) {
    return SEND_TO_DO("bob", refuse);
}

Test(undoing, a_hook_that_fails_is_undone_too) {
    plan.on_undelivered = plan.on_stop = earn_and_fail;
    open_vaults();
    run_in_vault("cal", stop_vault);
    plan.on_stop = NULL;
    run_in_vault("ann", send_what_is_refused);
    EXPECT(metric("actors_failed"), 2);
    EXPECT_GOLD(0, 0, 0);
}

static tyd_status borrow_and_outgrow(tyd_ctx *ctx) {
    if (!is_vault(ctx, "ann")) return TYD_OK;
    OK(SEND("bob", OP_ADD, NUMBER(-5)));
    return outgrow(ctx);
}

static tyd_status give_back(tyd_ctx *ctx) {
    return is_vault(ctx, "ann") ? SEND("bob", OP_ADD, NUMBER(5)) : TYD_OK;
}

Test(undoing, a_stop_hook_gives_nothing_back_for_a_start_that_was_undone) {
    plan.on_start = borrow_and_outgrow;
    plan.on_stop = give_back;
    open_vaults();
    vault_of("ann");
    EXPECT(metric("actors_failed"), 1);
    EXPECT(GOLD("bob"), 0);
}

static tyd_status try_the_runtimes_opcodes(tyd_ctx *ctx) {
    static const char body[32];
    tyd_actor self = tyd_self(ctx), bob;
    OK(tyd_actor_for(ctx, "vault", tyd_text("bob"), &bob));
    for (uint16_t opcode = 20; opcode <= 21; opcode++) {
        tyd_timer_def timer = {.opcode = opcode, .body = TYD_BODY(body)};
        tyd_durable_def durable = {"bell", .after = 1, .opcode = opcode, .body = TYD_BODY(body)};
        const tyd_status all[] = {
            tyd_send(ctx, bob, opcode, TYD_BODY(body)),
            tyd_call(ctx, bob, opcode, TYD_BODY(body), NULL),
            tyd_ask(ctx, &(tyd_ask_def){bob, opcode, OP_SAVED, .body = TYD_BODY(body)}),
            tyd_ask(ctx, &(tyd_ask_def){bob, OP_ADD, .reply_opcode = opcode}),
            tyd_timer_start(ctx, &timer, NULL),
            tyd_actor_key(ctx).size ? tyd_durable_start(ctx, &durable) : TYD_UNKNOWN_OPCODE,
            tyd_subscribe(ctx, tyd_topic_of(OP_RING, 0), opcode),
            tyd_watch_start(ctx, self, opcode, NULL)};
        for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
            if (i != 2 || tyd_actor_key(ctx).size) EXPECT(all[i], TYD_UNKNOWN_OPCODE);
        }
    }
    return say(ctx, 1);
}

Test(undoing, game_code_cannot_reach_the_handlers_that_run_outside_its_transactions) {
    open_vaults();
    run_in_vault("ann", try_the_runtimes_opcodes);
    RUN(stage.director, try_the_runtimes_opcodes);
    EXPECT_SAID(1, 1);
    EXPECT(tyd_runtime_call(stage.runtime, vault_of("ann"), 20, TYD_NO_BODY, 0, NULL),
           TYD_UNKNOWN_OPCODE);
}
