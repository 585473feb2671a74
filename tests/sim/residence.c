/* Persistent actors come and go, and whoever has a key, an id or a binding can't tell. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "vault.h"
#include "wire.h"

TestSuite(residence, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_status linger(tyd_ctx *ctx) {
    return tyd_sleep(ctx, TYD_MS(10));
}

static tyd_status reach_ann_in_every_way(tyd_ctx *ctx) {
    OK(SEND("ann", OP_ADD, NUMBER(1)));
    OK(tyd_ask_to(ctx, "vault", tyd_text("ann"),
                  &(tyd_ask_def){.opcode = OP_ADD, .reply_opcode = OP_NOTE, .body = NUMBER(1)}));
    return say(ctx, CALL("ann", OP_ADD, NUMBER(1)));
}

Test(residence, what_is_sent_by_key_as_it_stops_or_saves_is_for_its_next_life) {
    for (int ms = 0; ms < 30; ms += 4) {
        ON_ONE_CORE_AND_MANY {
            plan.on_stop = linger;
            GOLD("ann");
            SLOW_DISK(10);
            run_in_vault("ann", earn);
            run_in_vault("ann", stop_vault);
            advance_ms(ms);
            RUN(stage.director, reach_ann_in_every_way);
            advance_ms(100);
            EXPECT(last_entry()->value, 3);
            EXPECT_SAID(TYD_OK);
            SLOW_DISK(0);
            EXPECT(GOLD("ann"), 4);
        }
    }
}

Test(residence, an_id_outlasts_a_stop_and_a_spell_out_of_memory) {
    ON_ONE_CORE_AND_MANY {
        tyd_actor ann = vault_of("ann");
        run_in_vault("ann", stop_vault);
        post(ann, OP_ADD, 1);
        advance_ms(70000);
        EXPECT(metric("persistent_actors"), 0);
        post(ann, OP_ADD, 1);
        EXPECT(GOLD("ann"), 2);
    }
}

static tyd_status keep_unsaved_state(tyd_ctx *ctx) {
    *own_unsaved = 1;
    return TYD_OK;
}

static tyd_status keep_a_timer(tyd_ctx *ctx) {
    return tyd_timer_start(ctx, &(tyd_timer_def){.after = TYD_DAYS(1), .opcode = OP_RING}, NULL);
}

Test(residence, one_with_unsaved_state_or_a_timer_does_not_leave_by_itself) {
    open_vaults();
    run_in_vault("ann", keep_unsaved_state);
    run_in_vault("bob", keep_a_timer);
    run_in_vault("cal", earn);
    advance_ms(200000);
    EXPECT(metric("persistent_actors"), 2);
}

Test(residence, a_bound_client_keeps_its_actor_and_reaches_it_after_a_stop) {
    plan.def.idle_stop = TYD_SEC(1);
    ON_ONE_CORE_AND_MANY {
        tyd_client id;
        tyd_sim_client *client = join_stage(&id);
        AS(stage.director) OK(tyd_client_bind_to(ctx, id, "vault", tyd_text("ann")));
        OK(call(client, OP_VISIT, NUMBER(1)));
        advance_ms(30000);
        EXPECT(metric("persistent_actors"), 1);
        run_in_vault("ann", stop_vault);
        OK(call(client, OP_VISIT, NUMBER(1)));
        tyd_sim_disconnect(client);
        advance_ms(60000);
        EXPECT(metric("persistent_actors"), 0);
        EXPECT(GOLD("ann"), 2);
    }
}

enum { KEYS = 400, LIMIT = 8 };

static tyd_status pay_every_key(tyd_ctx *ctx) {
    int64_t total = 0;
    for (int64_t key = 0; key < KEYS; key++) {
        tyd_bytes reply;
        OK(tyd_call_to(ctx, "vault", NUMBER(key), OP_ADD, NUMBER(1), &reply));
        total += *(const int64_t *)reply.data;
    }
    return say(ctx, total);
}

Test(residence, any_number_of_keys_pass_through_a_small_limit) {
    plan.sim.limits = &(tyd_limits){.persistent_actors = LIMIT};
    ON_ONE_CORE_AND_MANY {
        SLOW_DISK(1);
        RUN(stage.director, pay_every_key);
        RUN(stage.director, pay_every_key);
        advance_ms(5000);
        EXPECT_SAID(KEYS, 2 * KEYS);
        cr_assert(metric("persistent_actors") <= LIMIT);
    }
}

static tyd_status send_to_keys_until_refused(tyd_ctx *ctx) {
    int64_t key = 0;
    while (key < KEYS && tyd_send_to(ctx, "vault", NUMBER(key), OP_ADD, NUMBER(1)) == TYD_OK) key++;
    return say(ctx, key);
}

Test(residence, a_burst_is_refused_at_twice_the_limit_and_64_and_then_room_is_made) {
    plan.sim.limits = &(tyd_limits){.persistent_actors = LIMIT};
    ON_ONE_CORE_AND_MANY {
        RUN(stage.director, send_to_keys_until_refused);
        EXPECT_SAID(2 * LIMIT + 64);
        advance_ms(1000);
        EXPECT(call_vault("ann", OP_ADD, 1), 1);
    }
}

static tyd_status warm_up(tyd_ctx *ctx) {
    SAVED->warmth++;
    return TYD_OK;
}

Test(residence, a_load_does_not_wait_behind_background_saves) {
    plan.on_start = warm_up;
    open_vaults();
    load_three_vaults();
    FAULTY_DISK(FULL);
    advance_ms(6000);
    EXPECT(metric("unsaved"), 3);
    EXPECT(GOLD("dee"), 0);
    FAULTY_DISK(SOUND);
}

static tyd_status pay_in_every_way(tyd_ctx *ctx) {
    const char *other = is_vault(ctx, "ann") ? "bob" : "ann";
    SAVED->gold -= 2;
    TYD_TRY(SEND("cal", OP_ADD, NUMBER(1)));
    return CALL(other, OP_ADD, NUMBER(1));
}

static tyd_status trade_on_a_timer(tyd_ctx *ctx) {
    tyd_timer_def often = {
        .every = TYD_MS(2), .opcode = OP_DO, .body = SCRIPT_BODY(pay_in_every_way)};
    return is_vault(ctx, "cal") ? TYD_OK : tyd_timer_start(ctx, &often, NULL);
}

Test(residence, a_stop_is_clean_and_prompt_while_timers_keep_the_disk_busy) {
    ON_ONE_CORE_AND_MANY {
        plan.on_start = trade_on_a_timer;
        vault_of("ann");
        vault_of("bob");
        SLOW_DISK(15);
        advance_ms(100);
        tyd_error error;
        cr_assert_eq(tyd_runtime_stop(stage.runtime, &error), TYD_OK, "%s", error.message);
        cr_assert(tyd_sim_now(stage.sim) < TYD_SEC(2));
        plan.on_start = NULL;
        close_stage();
        open_vaults();
        int64_t paid = GOLD("cal");
        cr_assert(paid > 5);
        EXPECT(GOLD("ann") + GOLD("bob"), -paid);
    }
}

static tyd_status start_payday(tyd_ctx *ctx) {
    return tyd_durable_start(ctx, &(tyd_durable_def){"payday", "ring", .every = TYD_SEC(100),
                                                     .body = NUMBER(7), .catches_up = true});
}

Test(residence, a_timer_that_catches_up_wakes_nobody_and_fires_before_the_first_message) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", start_payday);
        advance_ms(550000);
        EXPECT(metric("loads") + stage.entries, 1);
        ask_vault("ann", OP_ADD, 0);
        EXPECT_JOURNAL({550000, SAID, 7}, {550000, OP_NOTE, 1});
        EXPECT(stage.journal[0].msg.missed, 4);
    }
}

static tyd_status say_opcode(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    return say(ctx, msg->opcode);
}

static tyd_status start_bell_and_ring_bob(tyd_ctx *ctx) {
    OK(SEND("bob", OP_RING, NUMBER(0)));
    return tyd_durable_start(ctx, &(tyd_durable_def){"bell", "ring", .after = TYD_SEC(100)});
}

Test(residence, timers_and_mail_find_their_handler_by_name_after_opcodes_have_moved) {
    open_vaults();
    GOLD("ann");
    SLOW_DISK(10);
    run_in_vault("ann", start_bell_and_ring_bob);
    advance_ms(15);
    const tyd_handler_def moved[] = {{OP_RING, .fn = say_opcode, .name = "demolish"},
                                     {OP_RING + 50, .fn = say_opcode, .name = "ring"}};
    plan.def.handlers.items = moved;
    plan.def.handlers.count = 2;
    crash_for(0);
    advance_ms(200000);
    EXPECT_SAID(OP_RING + 50, OP_RING + 50);
}

static tyd_status grant_50(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    EXPECT(old->cause, TYD_FROM_STORE);
    ((Vault *)state)->gold += 50;
    return TYD_OK;
}

static tyd_status say_unsaved(tyd_ctx *ctx) {
    return say(ctx, *own_unsaved);
}

Test(residence, each_that_has_existed_migrates_once_loaded_or_not_and_keeps_its_unsaved_state) {
    ON_ONE_CORE_AND_MANY {
        run_in_vault("ann", keep_unsaved_state);
        run_in_vault("bob", stop_vault);
        plan.def = (tyd_actor_def){.saved_version = 1, .on_migrate = grant_50};
        reload_vaults();
        run_in_vault("ann", say_unsaved);
        EXPECT_SAID(1);
        EXPECT_GOLD(50, 50, 0);
        crash_for(0);
        EXPECT_GOLD(50, 50, 0);
        plan.def = (tyd_actor_def){0};
    }
}
