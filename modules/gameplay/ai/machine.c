/* Runs state machines. */
#include "ai/machine.h"

#include "common/defs.h"
#include "common/error.h"

enum { BASES_MAX = 8 };

static bool is_sound(const tyd_machine_def *def) {
    for (int bases = 0; def && bases <= BASES_MAX; def = def->base, bases++) {
        if (!LIST_IS_SOUND(def->states) || !LIST_IS_SOUND(def->transitions)) return false;
        if (!def->base) return true;
    }
    return false;
}

/* Its name is NULL if there is none. */
static tyd_state_def state_at(const tyd_machine_def *def, size_t index) {
    for (; def && index < TYD_STATES_MAX; def = def->base) {
        if (index < def->states.count && def->states.items[index].name)
            return def->states.items[index];
    }
    return (tyd_state_def){0};
}

static tyd_status go(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine, void *subject,
                     size_t index) {
    tyd_state_def next = state_at(def, index);
    if (!next.name && index != TYD_NO_STATE) return TYD_INVALID;
    tyd_state_hook *exit = machine->is_running ? state_at(def, machine->state).exit : NULL;
    if (exit) exit(ctx, subject);
    *machine = (tyd_machine){tyd_now(ctx), next.name ? (uint32_t)index : 0, next.name != NULL};
    for (; def && next.name; def = def->base) {
        if (def->on_change) def->on_change(ctx, subject, next.name);
    }
    if (next.enter) next.enter(ctx, subject);
    return TYD_OK;
}

static size_t choose(tyd_ctx *ctx, const tyd_machine_def *def, size_t present, void *subject,
                     uint32_t *asked) {
    for (; def; def = def->base) {
        for (size_t t = 0; t < def->transitions.count; t++) {
            tyd_transition_def each = def->transitions.items[t];
            bool applies = each.from ? each.from & TYD_FROM(present) : each.to != present;
            if (!applies) continue;
            *asked = (uint32_t)t;
            if (!each.when || each.when(ctx, subject)) return each.to;
        }
    }
    return TYD_NO_STATE;
}

tyd_status tyd_machine_go(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                          void *subject, size_t state) {
    return machine && is_sound(def) ? go(ctx, def, machine, subject, state) : TYD_INVALID;
}

tyd_status machine_step(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                        void *subject, uint32_t *asked) {
    if (!machine || machine->state >= TYD_STATES_MAX || !is_sound(def)) return TYD_INVALID;
    if (!machine->is_running) TYD_TRY(go(ctx, def, machine, subject, 0));
    for (int taken = 0; taken < TYD_TRANSITIONS_PER_STEP; taken++) {
        size_t next = choose(ctx, def, machine->state, subject, asked);
        if (next == TYD_NO_STATE) break;
        TYD_TRY(go(ctx, def, machine, subject, next));
    }
    tyd_state_hook *execute = state_at(def, machine->state).execute;
    if (execute) execute(ctx, subject);
    return TYD_OK;
}

tyd_status tyd_machine_step(tyd_ctx *ctx, const tyd_machine_def *def, tyd_machine *machine,
                            void *subject) {
    return machine_step(ctx, def, machine, subject, &(uint32_t){0});
}

static tyd_status check_transitions(const tyd_machine_def *whole, const tyd_machine_def *def,
                                    tyd_error *error) {
    for (size_t t = 0; t < def->transitions.count; t++) {
        tyd_transition_def each = def->transitions.items[t];
        if (!state_at(whole, each.to).name)
            return FAIL(error, TYD_INVALID, "transition %zu leads to state %zu, which has no name",
                        t, each.to);
        for (size_t from = 0; from < TYD_STATES_MAX; from++) {
            if (!(each.from & TYD_FROM(from)) || state_at(whole, from).name) continue;
            return FAIL(
                error, TYD_INVALID,
                "transition %zu is from state %zu, which has no name; write `from` with TYD_FROM",
                t, from);
        }
    }
    return TYD_OK;
}

tyd_status tyd_machine_check(const tyd_machine_def *def, tyd_error *error) {
    if (!is_sound(def))
        return FAIL(
            error, TYD_INVALID,
            "write its lists with TYD_STATES and TYD_TRANSITIONS, and give it %d bases at most",
            BASES_MAX);
    if (!state_at(def, 0).name) return FAIL(error, TYD_INVALID, "state 0 has no name");
    for (const tyd_machine_def *each = def; each; each = each->base) {
        if (each->states.count > TYD_STATES_MAX)
            return FAIL(error, TYD_INVALID, "it has over %d states", TYD_STATES_MAX);
        TYD_TRY(check_transitions(def, each, error));
    }
    return TYD_OK;
}
