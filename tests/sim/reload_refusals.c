/* Reloads that are refused. */
#include "blueprints.h"

TestSuite(reload_refusals, .fini = close_stage, .timeout = 60);

static tyd_status guard_gems(const tyd_export_def *earlier, const tyd_export_def *later,
                             tyd_error *why) {
    strcpy(why->message, "gems are for ever");
    return earlier ? TYD_CONFLICT : TYD_OK;
}

static blueprint *draw_with_gem(void) {
    static const tyd_export_guard_def guard = {.fn = guard_gems};
    blueprint *self = draw(1);
    self->exports[1] = (tyd_export_def){"guard", "gem", &guard, sizeof guard};
    self->exports[2] = (tyd_export_def){"gem", "ruby", self, 1};
    self->module.exports.count = 3;
    return self;
}

#define EXPECT_REFUSAL(change, status, text)                            \
    do {                                                                \
        blueprint *next = draw(2);                                      \
        change;                                                         \
        EXPECT(reload(next), status);                                   \
        cr_assert(strstr(reload_error.message, "keeps its old code") && \
                      strstr(reload_error.message, text),               \
                  "%s", reload_error.message);                          \
    } while (0)

Test(reload_refusals, a_build_that_is_wrong_or_incompatible_leaves_the_old_one_running) {
    static const tyd_opcode_range greedy = {1000, 3099};
    open_bank(draw(1));
    tyd_actor purse = purse_on(0, 5);
    EXPECT_REFUSAL(next->module.built_for[0]++, TYD_UNSUPPORTED, "another release");
    EXPECT_REFUSAL(next->handlers[0].fn = NULL, TYD_INVALID, "has no function");
    EXPECT_REFUSAL(next->handlers[0].max_size = TYD_EMPTY, TYD_INVALID, "TYD_EMPTY");
    EXPECT_REFUSAL(next->handlers[0].min_size = TYD_EMPTY, TYD_INVALID, "over 16 MiB");
    EXPECT_REFUSAL(next->handlers[0].size = TYD_ANY_SIZE, TYD_INVALID, "over 16 MiB");
    EXPECT_REFUSAL(next->module.opcodes.items = &greedy, TYD_EXISTS, "overlap");
    EXPECT_REFUSAL(next->module.name = "mint", TYD_CONFLICT, "named \"mint\"");
    EXPECT_REFUSAL(next->module.state_size = 8, TYD_CONFLICT, "module's state_size");
    EXPECT_REFUSAL(next->module.state_version = 1, TYD_CONFLICT, "module's state_version");
    EXPECT_REFUSAL(next->purse.state_version = 1, TYD_CONFLICT, "raise its state_version");
    EXPECT_REFUSAL(next->purse.state_version = 0, TYD_CONFLICT, "goes back from 1 to 0");
    EXPECT_REFUSAL(next->purse.on_migrate = NULL, TYD_CONFLICT, "no on_migrate");
    EXPECT_REFUSAL(next->purse.route = TYD_BOUND, TYD_CONFLICT, "route");
    OK(reload(draw_with_gem()));
    EXPECT_REFUSAL(next = draw_with_gem(), TYD_CONFLICT, "the gem \"ruby\": gems are for ever");
    EXPECT_REFUSAL((void)next, TYD_CONFLICT, "the gem \"ruby\" is no longer exported");

    post(purse, OP_TELL, 0);
    advance_ms(0);
    EXPECT_JOURNAL({0, SAID, 1005});
    EXPECT(bank().reloads, 1);
    EXPECT(bank().older_builds, 0);
}

Test(reload_refusals, only_so_many_earlier_catalogs_are_kept_for_handlers_that_wait) {
    open_bank(draw(1));
    for (int i = 0; i <= 15; i++) {
        post(purse_on(0, 0), OP_NAP, 100);
        advance_ms(0);
        EXPECT(reload(draw(1)), i < 15 ? TYD_OK : TYD_LIMIT);
    }
    advance_ms(200);
    OK(reload(draw(1)));
    EXPECT(bank().older_builds, 0);
}

Test(reload_refusals, is_refused_unless_running_and_for_no_such_module) {
    open_bank(draw(1));
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.name = "bnak"}, 1, NULL,
                              &reload_error),
           TYD_NOT_FOUND);
    cr_assert(strstr(reload_error.message, "did you mean \"bank\""), "%s", reload_error.message);
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){.name = "bank"}, 1, NULL,
                              &reload_error),
           TYD_INVALID);
    EXPECT(tyd_runtime_reload(stage.runtime, &(tyd_reload_def){0}, 1, NULL, &reload_error),
           TYD_INVALID);
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT(reload(draw(1)), TYD_STOPPED);
}
