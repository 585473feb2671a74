/* The state machine, on its own. */
#include "game/world.h"

TestSuite(machines, .fini = close_stage);

enum { SHUT, OPEN, BROKEN };

typedef struct {
    bool is_pushed;
    bool is_smashed;
    char log[100];
} door;

static void note(tyd_ctx *ctx, void *subject, const char *text) {
    door *self = subject;
    strncat(self->log, text, sizeof self->log - strlen(self->log) - 1);
}

static void enter(tyd_ctx *ctx, void *subject) {
    note(ctx, subject, "(");
}

static void execute(tyd_ctx *ctx, void *subject) {
    note(ctx, subject, ".");
}

static void leave(tyd_ctx *ctx, void *subject) {
    note(ctx, subject, ")");
}

static bool is_pushed(tyd_ctx *ctx, void *subject) {
    return ((door *)subject)->is_pushed;
}

static bool is_smashed(tyd_ctx *ctx, void *subject) {
    return ((door *)subject)->is_smashed;
}

static const tyd_machine_def plain = {
    .states = TYD_STATES({"shut", enter, execute, leave}, {"open", enter, execute, leave}),
    .transitions = TYD_TRANSITIONS({TYD_FROM(SHUT), OPEN, is_pushed}),
    .on_change = note,
};

static const tyd_machine_def flimsy = {
    .states = TYD_STATES([BROKEN] = {.name = "broken"}),
    .transitions = TYD_TRANSITIONS({.to = BROKEN, .when = is_smashed}),
    .base = &plain,
};

Test(machines, hooks_run_in_order_and_a_definition_adds_to_its_base) {
    OPEN_STAGE();
    door self = {0};
    tyd_machine machine = {0};
    AS(stage.director) {
        OK(tyd_machine_check(&flimsy, NULL));
        for (int i = 0; i < 5; i++) {
            self.is_pushed = i >= 2;
            self.is_smashed = i >= 3;
            OK(tyd_machine_step(ctx, &flimsy, &machine, &self));
        }
        EXPECT(tyd_machine_go(ctx, &flimsy, &machine, &self, 3), TYD_INVALID);
        OK(tyd_machine_go(ctx, &flimsy, &machine, &self, OPEN));
        OK(tyd_machine_go(ctx, &flimsy, &machine, &self, TYD_NO_STATE));
    }
    cr_assert_str_eq(self.log, "shut(..)open(.)brokenopen()");
}

Test(machines, a_loop_of_transitions_is_cut_and_a_bad_table_is_named) {
    OPEN_STAGE();
    tyd_machine_def def = {.states = TYD_STATES({.name = "a"}, {.name = "b"}),
                           .transitions = TYD_TRANSITIONS({.to = 0}, {.to = 1}),
                           .on_change = note};
    door self = {0};
    AS(stage.director) OK(tyd_machine_step(ctx, &def, &(tyd_machine){0}, &self));
    cr_assert_str_eq(self.log, "ababababa");
    def.states.count = 1;
    tyd_error error;
    EXPECT(tyd_machine_check(&def, &error), TYD_INVALID);
    cr_assert_str_eq(error.message, "transition 1 leads to state 1, which has no name");
    def.base = &def;
    EXPECT(tyd_machine_check(&def, NULL), TYD_INVALID);
}
