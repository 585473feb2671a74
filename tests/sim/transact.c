/* tyd_transact, and the keys that a transaction reads and writes. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "vault.h"

TestSuite(transact, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_status verdict;

static tyd_status read_pot(tyd_ctx *ctx, int64_t *value) {
    tyd_entry pot;
    tyd_status status = tyd_store_get(ctx, tyd_text("pot"), &pot);
    *value = 0;
    if (status == TYD_OK) memcpy(value, pot.value.data, sizeof *value);
    return status == TYD_NOT_FOUND ? TYD_OK : status;
}

static tyd_status say_pot(tyd_ctx *ctx) {
    int64_t value;
    tyd_status status = read_pot(ctx, &value);
    return say(ctx, status == TYD_OK ? value : -status);
}

static tyd_status add_to_pot(tyd_ctx *ctx) {
    int64_t value;
    TYD_TRY(read_pot(ctx, &value));
    return tyd_store_put(ctx, tyd_text("pot"), NUMBER(value + 1));
}

static tyd_status move_gold(tyd_ctx *ctx) {
    TYD_TRY(CALL("bob", OP_ADD, NUMBER(-3)));
    TYD_TRY(CALL("cal", OP_ADD, NUMBER(2)));
    TYD_TRY(add_to_pot(ctx));
    return verdict;
}

static tyd_status transact_and_say(tyd_ctx *ctx) {
    return say(ctx, TRANSACT(move_gold));
}

Test(transact, an_ordinary_actor_learns_the_outcome_once_it_is_on_the_disk) {
    for (verdict = TYD_OK; verdict <= TYD_FAILED; verdict++) {
        ON_ONE_CORE_AND_MANY {
            SLOW_DISK(10);
            RUN(stage.director, transact_and_say);
            while (stage.entries == 0) advance_ms(1);
            EXPECT_SAID(verdict);
            crash_for(0);
            bool is_kept = verdict == TYD_OK;
            EXPECT_GOLD(0, -3 * is_kept, 2 * is_kept);
            RUN(stage.director, say_pot);
            EXPECT_SAID(is_kept);
        }
    }
}

static tyd_status change_all_and_judge(tyd_ctx *ctx) {
    SAVED->gold += 100;
    OK(tyd_set_text(ctx, &SAVED->motto, tyd_text("inner")));
    OK(tyd_durable_cancel(ctx, "bell"));
    OK(SEND("cal", OP_ADD, NUMBER(100)));
    return move_gold(ctx);
}

static tyd_status nest_between_changes(tyd_ctx *ctx) {
    SAVED->gold++;
    OK(tyd_set_text(ctx, &SAVED->motto, tyd_text("outer")));
    OK(tyd_durable_start(ctx, &(tyd_durable_def){"bell", "ring", .after = TYD_SEC(9)}));
    OK(CALL("bob", OP_ADD, NUMBER(10)));
    OK(add_to_pot(ctx));
    say(ctx, TRANSACT(change_all_and_judge));
    say(ctx, SAVED->motto[0]);
    say(ctx, tyd_durable_due(ctx, "bell", &(tyd_wall_time){0}));
    SAVED->gold++;
    return say_pot(ctx);
}

Test(transact, inside_another_an_error_undoes_only_its_own_part) {
    ON_ONE_CORE_AND_MANY {
        verdict = TYD_REFUSED;
        run_in_vault("ann", nest_between_changes);
        EXPECT_SAID(TYD_REFUSED, 'o', TYD_OK, 1);
        EXPECT_GOLD(2, 10, 0);
        verdict = TYD_OK;
        run_in_vault("ann", nest_between_changes);
        EXPECT_SAID(TYD_OK, 'i', TYD_NOT_FOUND, 3);
        crash_for(0);
        EXPECT_GOLD(104, 17, 102);
    }
}

static tyd_status move_gold_once(tyd_ctx *ctx) {
    return transact_script(ctx, move_gold, tyd_text("receipt"));
}

static tyd_status transact_with_an_id(tyd_ctx *ctx) {
    return say(ctx, move_gold_once(ctx));
}

static tyd_status say_outcome(tyd_ctx *ctx) {
    return say(ctx, tyd_transaction_outcome(ctx, tyd_text("receipt")));
}

Test(transact, an_id_makes_a_repeat_harmless_even_at_the_same_time_or_after_a_crash) {
    ON_ONE_CORE_AND_MANY {
        verdict = TYD_REFUSED;
        RUN(stage.director, transact_with_an_id);
        RUN(stage.director, say_outcome);
        EXPECT_SAID(TYD_REFUSED, TYD_NOT_FOUND);
        verdict = TYD_OK;
        SLOW_DISK(10);
        RUN(PUPPET(0), transact_with_an_id);
        RUN(PUPPET(plan.sim.cores - 1), transact_with_an_id);
        ask_vault_to("ann", move_gold_once);
        advance_ms(500);
        EXPECT_SAID(TYD_OK, TYD_OK, TYD_OK);
        crash_for(0);
        RUN(stage.director, transact_with_an_id);
        run_in_vault("ann", say_outcome);
        EXPECT_SAID(TYD_OK, TYD_OK);
        EXPECT_GOLD(0, -3, 2);
    }
}

static tyd_status add_to_pot_slowly(tyd_ctx *ctx) {
    int64_t value;
    TYD_TRY(read_pot(ctx, &value));
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    SAVED->gold++;
    return tyd_store_put(ctx, tyd_text("pot"), NUMBER(value + 1));
}

Test(transact, handlers_that_change_one_key_lose_no_update_even_across_a_sleep) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("ann", add_to_pot_slowly);
        ask_vault_to("bob", add_to_pot_slowly);
        ask_vault_to("cal", add_to_pot_slowly);
        advance_ms(100);
        RUN(stage.director, say_pot);
        EXPECT_SAID(TYD_OK, TYD_OK, TYD_OK, 3);
        EXPECT_GOLD(1, 1, 1);
    }
}

Test(transact, nor_do_start_hooks_whose_first_messages_do_not_fail) {
    plan.def.start_awaits = true;
    ON_ONE_CORE_AND_MANY {
        plan.on_start = add_to_pot_slowly;
        ask_vault_to("ann", earn);
        ask_vault_to("bob", earn);
        vault_of("cal");
        advance_ms(100);
        RUN(stage.director, say_pot);
        EXPECT_SAID(TYD_OK, TYD_OK, 3);
        EXPECT_GOLD(2, 2, 1);
    }
}

/* The pot and cal's gold change together, so the difference is always 0. */
static tyd_status keep_the_difference(tyd_ctx *ctx) {
    int64_t pot;
    tyd_bytes reply;
    TYD_TRY(read_pot(ctx, &pot));
    SAVED->gold = 100;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    TYD_TRY(tyd_call_to(ctx, "vault", tyd_text("cal"), OP_ADD, NUMBER(0), &reply));
    SAVED->gold += *(const int64_t *)reply.data - 2 * pot;
    return TYD_OK;
}

Test(transact, a_handler_does_not_commit_half_a_view_of_another_transaction) {
    verdict = TYD_OK;
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", keep_the_difference);
        RUN(stage.director, transact_and_say);
        advance_ms(100);
        EXPECT(GOLD("ann"), 100);
    }
}

static tyd_status claim_if_none_has(tyd_ctx *ctx) {
    tyd_bytes found;
    TYD_TRY(tyd_store_call(ctx, &(tyd_store_def){TYD_STORE_SCAN, .key = tyd_text("a")}, &found));
    if (found.size > 0) return TYD_EXISTS;
    SAVED->gold++;
    TYD_TRY(tyd_sleep(ctx, TYD_MS(5)));
    return tyd_store_put(ctx, tyd_text(is_vault(ctx, "ann") ? "a1" : "a2"), TYD_NO_BODY);
}

Test(transact, a_new_key_within_what_it_has_scanned_has_it_run_again) {
    ON_ONE_CORE_AND_MANY {
        ask_vault_to("ann", claim_if_none_has);
        advance_ms(1);
        ask_vault_to("bob", claim_if_none_has);
        advance_ms(100);
        EXPECT_SAID(TYD_OK, TYD_EXISTS);
    }
}

static tyd_status write_and_have_bob_read(tyd_ctx *ctx) {
    OK(add_to_pot(ctx));
    return CALL_TO_DO("bob", add_to_pot);
}

Test(transact, a_member_that_reads_what_its_caller_wrote_is_refused_and_not_misled) {
    open_vaults();
    ask_vault_to("ann", write_and_have_bob_read);
    RUN(stage.director, say_pot);
    EXPECT_SAID(TYD_INVALID, 0);
    expect_log("has written the key \"pot\"");
}

static tyd_status write_without_end(tyd_ctx *ctx) {
    static const char large[TYD_VALUE_MAX];
    tyd_status status = TYD_OK;
    int64_t count = 0;
    for (; status == TYD_OK && count < 9; count++)
        status = tyd_store_put(ctx, NUMBER(count), TYD_BODY(large));
    say(ctx, count);
    return status;
}

static tyd_status call_without_end(tyd_ctx *ctx) {
    while (SAVED->gold++ < 5000) TYD_TRY(CALL("bob", OP_ADD, NUMBER(1)));
    return TYD_OK;
}

Test(transact, it_is_refused_as_soon_as_it_has_too_many_bytes_or_steps) {
    open_vaults();
    ask_vault_to("ann", write_without_end);
    ask_vault_to("ann", call_without_end);
    advance_ms(1000);
    EXPECT_SAID(5, TYD_LIMIT, TYD_LIMIT);
    EXPECT_GOLD(0, 0, 0);
}

static tyd_status put_in_pot(tyd_ctx *ctx) {
    return tyd_store_put(ctx, tyd_text("pot"), NUMBER(7));
}

Test(transact, a_read_does_not_pass_a_write_that_waits_for_a_full_disk) {
    open_vaults();
    GOLD("ann");
    FAULTY_DISK(FULL);
    run_in_vault("ann", put_in_pot);
    run_in_vault("ann", say_pot);
    FAULTY_DISK(SOUND);
    advance_ms(1000);
    run_in_vault("ann", say_pot);
    EXPECT_SAID(-TYD_STORE_FAILED, 7);
}

Test(transact, on_a_full_disk_it_is_held_until_it_is_kept_or_else_refused_for_good) {
    verdict = TYD_OK;
    ON_ONE_CORE_AND_MANY {
        tyd_actor other = PUPPET(0);
        FAULTY_DISK(FULL);
        RUN(PUPPET(0), transact_and_say);
        advance_ms(20000);
        EXPECT_NOTHING_SAID();
        RUN(other, transact_and_say);
        advance_ms(20000);
        EXPECT_SAID(TYD_TIMEOUT);
        ask_vault_to("ann", earn);
        EXPECT_SAID(TYD_STORE_FAILED);
        FAULTY_DISK(SOUND);
        advance_ms(1000);
        EXPECT_SAID(TYD_OK);
        crash_for(0);
        EXPECT_GOLD(0, -3, 2);
    }
}

Test(transact, a_full_disk_pauses_those_that_write_so_that_memory_stays_bounded) {
    plan.sim.limits = &(tyd_limits){.uncommitted_bytes = 4096};
    open_vaults();
    tyd_actor ann = vault_of("ann");
    FAULTY_DISK(FULL);
    AS(stage.director) for (int i = 0; i < 500; i++) OK(tyd_send(ctx, ann, OP_ADD, NUMBER(1)));
    advance_ms(5000);
    cr_assert(metric("uncommitted_bytes") < 8192 && metric("mailbox_depth") > 400);
    EXPECT(GOLD("bob"), 0);
    FAULTY_DISK(SOUND);
    advance_ms(1000);
    crash_for(0);
    EXPECT(GOLD("ann"), 500);
}

static int64_t laps;

static tyd_status read_bob(tyd_ctx *ctx) {
    return CALL("bob", OP_ADD, NUMBER(0));
}

static tyd_status read_until_cal_rings(tyd_ctx *ctx) {
    TYD_TRY(SEND("cal", OP_RING, NUMBER(7)));
    for (laps = 0; stage.entries == 0 && laps < 1000; laps++) TYD_TRY(TRANSACT(read_bob));
    return TYD_OK;
}

static tyd_status read_once_for_each_message(tyd_ctx *ctx) {
    if (laps == 0) TYD_TRY(SEND("cal", OP_RING, NUMBER(7)));
    if (stage.entries > 0 || ++laps == 1000) return TYD_OK;
    TYD_TRY(TRANSACT(read_bob));
    return tyd_send(ctx, tyd_self(ctx), OP_SCRIPT, SCRIPT_BODY(read_once_for_each_message));
}

Test(transact, it_goes_before_other_work_for_one_turn) {
    plan.sim.cores = 1;
    plan.sim.limits = &(tyd_limits){.turn = 20};
    open_vaults();
    load_three_vaults();
    RUN(stage.director, read_until_cal_rings);
    EXPECT_SAID(7);
    EXPECT(laps, 20);
    laps = 0;
    RUN(stage.director, read_once_for_each_message);
    EXPECT_SAID(7);
    EXPECT(laps, 1);
}
