/* Persistent actors: when they are loaded and saved, and what a fault or a crash does to them. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdio.h>

#include "vault.h"

TestSuite(persistent, .init = cr_redirect_stderr, .fini = close_vaults);

static tyd_status stop_self(tyd_ctx *ctx) {
    return tyd_stop(ctx, tyd_self(ctx));
}

static tyd_status say_gold(tyd_ctx *ctx) {
    return say(ctx, own->gold);
}

static tyd_status last_status(void) {
    EXPECT(stage.entries > 0, true);
    return stage.journal[stage.entries - 1].msg.status;
}

Test(persistent, a_key_has_one_actor_from_any_core_and_on_any_number_of_them) {
    plan.sim.cores = 4;
    open_vaults();
    char keys[20][TYD_ACTOR_KEY_MAX + 1];
    for (int i = 0; i < 20; i++) snprintf(keys[i], sizeof keys[i], "%*d", i % 2 ? 255 : 1, i);
    for (uint32_t core = 0; core < 4; core++) {
        AS(PUPPET(core)) {
            for (int i = 0; i < 20; i++) {
                tyd_actor found;
                OK(tyd_actor_for(ctx, "vault", tyd_text(keys[i]), &found));
                OK(tyd_send(ctx, found, OP_ADD, NUMBER(i)));
            }
        }
    }
    EXPECT(metric("persistent_actors"), 20);
    unsigned cores_used = 0;
    for (int i = 0; i < 20; i++) cores_used |= 1U << tyd_actor_core(vault_of(keys[i]));
    EXPECT(cores_used, 0xf);
    plan.sim.cores = 3;
    restart_after(0);
    for (int i = 0; i < 20; i++) EXPECT(GOLD(keys[i]), 4 * i);
}

static tyd_status check_key(tyd_ctx *ctx) {
    tyd_bytes key = tyd_actor_key(ctx);
    EXPECT(key.size == 3 && memcmp(key.data, "ann", 3) == 0 && *own_unsaved == 0, true);
    *own_unsaved = 1;
    return say_gold(ctx);
}

Test(persistent, it_is_loaded_before_its_start_hook_and_its_first_message) {
    plan.on_start = check_key;
    open_vaults();
    ask_vault("ann", OP_ADD, 7);
    restart_after(0);
    advance_ms(0);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(20));
    ask_vault("ann", OP_ADD, 1);
    advance_ms(100);
    EXPECT_JOURNAL({20, SAID, 7}, {40, OP_NOTE, 8});
}

static tyd_status warm_up(tyd_ctx *ctx) {
    return say(ctx, ++own->warmth);
}

static tyd_status say_if_stored(tyd_ctx *ctx) {
    bool is_stored;
    EXPECT(tyd_actor_is_stored(ctx, "cellar", tyd_text("ann"), &is_stored), TYD_NOT_FOUND);
    EXPECT(tyd_actor_is_stored(ctx, "vault", tyd_text(""), &is_stored), TYD_INVALID);
    OK(tyd_actor_is_stored(ctx, "vault", tyd_text("ann"), &is_stored));
    return say(ctx, is_stored);
}

Test(persistent, asking_whether_one_is_stored_neither_loads_nor_stores_it) {
    open_vaults();
    RUN(stage.director, say_if_stored);
    RUN(stage.director, say_if_stored);
    EXPECT_SAID(false, false);
    EXPECT(metric("loads"), 0);
    run_in_vault("ann", stop_self);
    advance_ms(100);
    RUN(stage.director, say_if_stored);
    EXPECT_SAID(true);
    EXPECT(metric("loads"), 1);
}

Test(persistent, a_lazy_field_is_saved_at_the_interval_only_if_it_has_changed) {
    open_vaults();
    run_in_vault("ann", warm_up);
    advance_ms(4999);
    EXPECT(metric("saves"), 0);
    advance_ms(50001);
    EXPECT(metric("saves"), 1);
    run_in_vault("ann", warm_up);
    advance_ms(4999);
    crash_for(0);
    run_in_vault("ann", warm_up);
    EXPECT_JOURNAL({0, SAID, 2});
}

Test(persistent, one_that_is_always_in_a_wait_is_saved_between_two_handlers) {
    open_vaults();
    for (int i = 0; i < 100; i++) post(vault_of("ann"), OP_ADD_SLOWLY, 300);
    advance_ms(7000);
    crash_for(0);
    EXPECT(GOLD("ann"), 2 * 23);
}

static tyd_status save_twice(tyd_ctx *ctx) {
    own->gold = 5;
    say(ctx, tyd_save(ctx));
    say(ctx, tyd_save(ctx));
    own->gold = 6;
    return TYD_OK;
}

Test(persistent, a_save_on_request_is_answered_once_it_is_on_the_disk) {
    open_vaults();
    vault_of("ann");
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    run_in_vault("ann", save_twice);
    advance_ms(20);
    EXPECT_JOURNAL({10, SAID, TYD_OK}, {10, SAID, TYD_OK});
    crash_for(0);
    EXPECT(GOLD("ann"), 6);
}

Test(persistent, replies_wait_while_the_actor_goes_on_and_none_goes_before_its_own) {
    open_vaults();
    vault_of("ann");
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    const int64_t amounts[] = {1, 0, 1, 1, 0};
    for (size_t i = 0; i < 5; i++) ask_vault("ann", OP_ADD, amounts[i]);
    advance_ms(100);
    EXPECT_JOURNAL({10, OP_NOTE, 1}, {10, OP_NOTE, 1}, {20, OP_NOTE, 2}, {20, OP_NOTE, 3},
                   {20, OP_NOTE, 3});
    EXPECT(metric("commits"), 3);
    EXPECT(metric("requests") + metric("unsaved"), 0);
}

Test(persistent, a_full_disk_holds_one_answer_back_refuses_the_next_change_and_recovers) {
    open_vaults();
    GOLD("bob");
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, 0);
    ask_vault("ann", OP_ADD, 3);
    ask_vault("ann", OP_ADD, 0);
    EXPECT(stage.entries, 0);
    ask_vault("bob", OP_ADD, 1);
    EXPECT(last_status(), TYD_STORE_FAILED);
    EXPECT(GOLD("bob"), 0);
    advance_ms(3500);
    EXPECT(metric("unsaved"), 1);

    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, 0);
    advance_ms(500);
    EXPECT_JOURNAL(AT(0), {4000, OP_NOTE, 3}, {4000, OP_NOTE, 3});
    EXPECT(metric("unsaved"), 0);
    crash_for(0);
    EXPECT(GOLD("ann"), 3);
}

Test(persistent, its_next_life_does_not_load_from_behind_an_unfinished_save) {
    open_vaults();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, 0);
    post(vault_of("ann"), OP_ADD, 3);
    run_in_vault("ann", stop_self);
    ask_vault("ann", OP_ADD, 1);
    advance_ms(1500);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, 0);
    advance_ms(500);
    EXPECT_JOURNAL({2000, OP_NOTE, 4});
    EXPECT(metric("loads"), 2);
}

static tyd_actor helper;

static tyd_status gather(tyd_ctx *ctx) {
    tyd_bytes reply;
    OK(tyd_call(ctx, helper, OP_DOZE, NUMBER(40), &reply));
    own->gold = *(const int64_t *)reply.data + tyd_is_shutting_down(ctx);
    return TYD_OK;
}

Test(persistent, what_its_stop_hook_gathers_is_saved_even_at_shutdown) {
    plan = (struct vault_plan){.sim.cores = 2, .on_stop = gather};
    open_vaults();
    helper = PUPPET(1);
    run_in_vault("ann", stop_self);
    advance_ms(40);
    vault_of("bob");
    OK(tyd_runtime_stop(stage.runtime, NULL));
    close_stage();
    plan.on_stop = NULL;
    open_vaults();
    EXPECT(GOLD("ann"), 40);
    EXPECT(GOLD("bob"), 41);
}

Test(persistent, a_shutdown_that_cannot_save_says_so) {
    open_vaults();
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_FULL, 0);
    post(vault_of("ann"), OP_ADD, 1);
    EXPECT(tyd_runtime_stop(stage.runtime, NULL), TYD_TIMEOUT);
    expect_log("changes that are not on the disk: 1");
}

Test(persistent, one_that_fails_goes_back_to_its_last_save) {
    open_vaults();
    call_vault("ann", OP_ADD, 5);
    post(vault_of("ann"), OP_RUIN, 0);
    advance_ms(10000);
    EXPECT(GOLD("ann"), 5);
}

Test(persistent, an_idle_one_stops_and_a_busy_one_does_not) {
    plan.def.idle_stop = TYD_SEC(20);
    open_vaults();
    tyd_actor busy = vault_of("busy");
    call_vault("idle", OP_ADD, 9);
    for (int second = 1; second <= 60; second++) {
        advance_ms(1000);
        if (second % 15 == 0) GOLD("busy");
        if (second < 20 || second >= 25) EXPECT(metric("persistent_actors"), second < 20 ? 2 : 1);
    }
    EXPECT(vault_of("busy").bits, busy.bits);
    EXPECT(GOLD("idle"), 9);
}

Test(persistent, the_part_of_a_module_that_is_not_loaded_is_kept) {
    open_vaults();
    call_vault("ann", OP_ADD_FAME, 77);
    plan.lacks_fame = true;
    restart_after(0);
    EXPECT(call_vault("ann", OP_ADD, 1), 1);
    plan.lacks_fame = false;
    restart_after(0);
    EXPECT(call_vault("ann", OP_ADD_FAME, 0), 77);
    EXPECT(GOLD("ann"), 1);
}

static tyd_status to_pennies(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    EXPECT(old->cause, TYD_FROM_STORE);
    EXPECT(old->version, 1);
    ((Vault *)state)->gold *= 100;
    return TYD_OK;
}

static tyd_status refuse(tyd_ctx *ctx, void *state, const tyd_migration *old) {
    ((Vault *)state)->gold = -1;
    return TYD_REFUSED;
}

Test(persistent, its_state_is_migrated_once_and_what_cannot_be_is_left_alone) {
    plan.def.saved_version = 1;
    open_vaults();
    call_vault("ann", OP_ADD, 3);
    const struct {
        tyd_actor_def def;
        tyd_status status;
        const char *log;
    } refusals[] = {
        {{.saved_version = 0}, TYD_UNSUPPORTED, "the module is older"},
        {{.saved_version = 2}, TYD_UNSUPPORTED, "has no on_migrate"},
        {{.saved_version = 2, .on_migrate = refuse}, TYD_REFUSED, "Status 8"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        plan.def = refusals[i].def;
        restart_after(0);
        ask_vault("ann", OP_ADD, 1);
        EXPECT(last_status(), refusals[i].status);
        expect_log(refusals[i].log);
    }
    plan.def = (tyd_actor_def){.saved_version = 2, .on_migrate = to_pennies};
    for (int run = 0; run < 2; run++) {
        restart_after(0);
        EXPECT(GOLD("ann"), 300);
    }
}

Test(persistent, a_load_that_fails_answers_with_the_cause_and_starts_nothing_afresh) {
    plan.on_start = say_gold;
    open_vaults();
    ask_vault("ann", OP_ADD, 3);
    restart_after(0);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_DOWN, 0);
    ask_vault("ann", OP_ADD, 1);
    for (size_t i = 0; i < stage.entries; i++) cr_assert_neq(stage.journal[i].opcode, SAID);
    EXPECT(last_status(), TYD_STORE_FAILED);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, 0);
    vault_of("ann");
    EXPECT(GOLD("ann"), 3);
}

Test(persistent, a_stop_during_the_load_changes_nothing) {
    open_vaults();
    call_vault("ann", OP_ADD, 3);
    restart_after(0);
    tyd_sim_set_store(stage.sim, TYD_SIM_STORE_SOUND, TYD_MS(10));
    tyd_actor loading = vault_of("ann");
    AS(stage.director) OK(tyd_stop(ctx, loading));
    ask_vault("ann", OP_ADD, 0);
    advance_ms(100);
    EXPECT_JOURNAL({20, OP_NOTE, 3});
    EXPECT(GOLD("ann"), 3);
    EXPECT(metric("saves"), 0);
}

Test(persistent, bad_calls_and_the_limit_are_refused) {
    plan.sim.limits = &(tyd_limits){.persistent_actors = 1};
    open_vaults();
    static const char long_key[TYD_ACTOR_KEY_MAX + 1];
    AS(stage.director) {
        tyd_actor found;
        EXPECT(tyd_actor_for(ctx, "vaults", tyd_text("a"), &found), TYD_NOT_FOUND);
        EXPECT(tyd_actor_for(ctx, "puppet", tyd_text("a"), &found), TYD_INVALID);
        EXPECT(tyd_actor_for(ctx, "vault", TYD_NO_BODY, &found), TYD_INVALID);
        EXPECT(tyd_actor_for(ctx, "vault", TYD_BODY(long_key), &found), TYD_INVALID);
        EXPECT(tyd_spawn(ctx, &(tyd_spawn_def){.type = "vault"}, NULL), TYD_INVALID);
        EXPECT(tyd_save(ctx), TYD_INVALID);
        EXPECT(tyd_durable_cancel(ctx, "a"), TYD_INVALID);
        EXPECT(tyd_actor_key(ctx).size, 0);
        for (int key = 0; key <= 2 + 64; key++)
            EXPECT(tyd_actor_for(ctx, "vault", TYD_BODY(key), &found),
                   key < 2 + 64 ? TYD_OK : TYD_LIMIT);
    }
    EXPECT(metric("limit_persistent_actors"), 1);
}

Test(persistent, a_type_that_cannot_be_saved_is_refused_at_load) {
    const struct {
        tyd_actor_def def;
        const char *fault;
    } cases[] = {
        {{.name = "a", .saved = &vault__descriptor}, "is not persistent"},
        {{.name = "a", .is_persistent = true, .state_size = 8}, "none of its state would be saved"},
        {{.name = "a", .is_persistent = true, .restarts = 1}, "no restarts"},
        {{.name = "a", .is_persistent = true, .route = TYD_SERVICE}, "no route"},
        {{.name = "a", .idle_stop = 1}, "only a persistent actor"},
        {{.extends = "puppet", .is_persistent = true}, "an extension has no"},
        {{.name = "a", .is_persistent = true, .handlers = TYD_HANDLERS({.opcode = 5000})},
         "has no function"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++, close_stage()) {
        build_stage((tyd_sim_def){0});
        tyd_module_def module = TYD_MODULE_DEF(.name = "bad", .actors = TYD_ACTORS(&cases[i].def));
        tyd_error error;
        EXPECT(tyd_runtime_load(stage.runtime, &(tyd_load_def){.module = &module}, &error),
               TYD_INVALID);
        cr_assert(strstr(error.message, cases[i].fault), "%s", error.message);
    }
}

enum { KEYS = 3 };
static int64_t acknowledged[KEYS], sent[KEYS];

static tyd_status pester(tyd_ctx *ctx) {
    for (int turn = 0; turn < 150; turn++) {
        uint8_t key = (uint8_t)tyd_random(ctx, KEYS);
        tyd_actor target;
        tyd_bytes reply;
        tyd_status status = tyd_actor_for(ctx, "vault", TYD_BODY(key), &target);
        if (status == TYD_OK && tyd_random(ctx, 4) == 0) {
            tyd_stop(ctx, target);
        } else if (status == TYD_OK) {
            int64_t floor = acknowledged[key];
            sent[key]++;
            if (tyd_call(ctx, target, OP_ADD, NUMBER(1), &reply) == TYD_OK) {
                int64_t gold = *(const int64_t *)reply.data;
                EXPECT(gold > floor && gold <= sent[key], true);
                if (gold > acknowledged[key]) acknowledged[key] = gold;
            }
        }
        if (tyd_sleep(ctx, TYD_MS((int64_t)tyd_random(ctx, 20))) != TYD_OK) break;
    }
    return TYD_OK;
}

static tyd_status spawn_pests(tyd_ctx *ctx) {
    for (uint32_t i = 0; i < 6; i++) {
        tyd_actor pest;
        tyd_spawn_def def = {.type = "puppet", .place = TYD_ON_CORE, .core = i % 3};
        OK(tyd_spawn(ctx, &def, &pest));
        OK(tyd_send(ctx, pest, OP_SCRIPT, SCRIPT_BODY(pester)));
    }
    return TYD_OK;
}

Test(persistent, no_stall_stop_fault_or_crash_undoes_an_acknowledged_save) {
    plan.sim = (tyd_sim_def){.cores = 3, .stalls = TYD_MS(5), .log_level = TYD_LOG_ERROR};
    for (uint64_t seed = 1; seed <= 10; seed++) {
        plan.sim.seed = seed;
        open_vaults();
        OK(tyd_post(stage.runtime, stage.director, OP_SCRIPT, SCRIPT_BODY(spawn_pests)));
        for (uint64_t spell = seed; spell < seed + 20; spell++) {
            tyd_sim_set_store(stage.sim, spell % 13 < 2 ? (tyd_sim_store_fault)(spell % 13 + 1) : 0,
                              TYD_MS((int64_t)(spell % 3 * 10)));
            advance_ms(100);
        }
        tyd_sim_set_store(stage.sim, TYD_SIM_STORE_DOWN, 0);
        close_stage();
    }
    for (size_t key = 0; key < KEYS; key++) cr_assert_gt(acknowledged[key], 50);
}
