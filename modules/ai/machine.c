/* Runs state machines. */
#include <tickyard/machine.h>

#include "common/error.h"
#include "common/sized.h"

enum { BASES_MAX = 8 };

/* A definition and its bases, as this release knows them. */
typedef struct {
    size_t count;
    const tyd_machine_def *defs[BASES_MAX + 1];
    tyd_machine_def spares[BASES_MAX + 1];
} lineage;

static bool trace(lineage *self, const tyd_machine_def *def, size_t def_size) {
    for (self->count = 0; def && self->count <= BASES_MAX; def = def->base) {
        def = sized_view(&self->spares[self->count], sizeof *def, def, def_size);
        if (!def || !LIST_IS_SOUND(def->states) || !LIST_IS_SOUND(def->transitions)) return false;
        self->defs[self->count++] = def;
    }
    return !def && self->count > 0;
}

/* Its name is NULL if there is none. */
static tyd_state_def state_at(const lineage *self, size_t index) {
    tyd_state_def state = {0};
    for (size_t i = 0; i < self->count && index < TYD_STATES_MAX && !state.name; i++) {
        if (index < self->defs[i]->states.count) LIST_ITEM(self->defs[i]->states, index, &state);
    }
    return state.name ? state : (tyd_state_def){0};
}

static tyd_status go(tyd_ctx *ctx, const lineage *all, tyd_machine *machine, void *subject,
                     size_t index) {
    tyd_state_def next = state_at(all, index);
    if (!next.name && index != TYD_NO_STATE) return TYD_INVALID;
    tyd_state_hook *exit = machine->is_running ? state_at(all, machine->state).exit : NULL;
    if (exit) exit(ctx, subject);
    *machine = (tyd_machine){tyd_now(ctx), next.name ? (uint32_t)index : 0, next.name != NULL};
    for (size_t i = 0; i < all->count && next.name; i++) {
        if (all->defs[i]->on_change) all->defs[i]->on_change(ctx, subject, next.name);
    }
    if (next.enter) next.enter(ctx, subject);
    return TYD_OK;
}

static size_t choose(tyd_ctx *ctx, const lineage *all, size_t present, void *subject) {
    for (size_t i = 0; i < all->count; i++) {
        for (size_t t = 0; t < all->defs[i]->transitions.count; t++) {
            tyd_transition_def each;
            LIST_ITEM(all->defs[i]->transitions, t, &each);
            bool applies = each.from ? each.from & TYD_FROM(present) : each.to != present;
            if (applies && (!each.when || each.when(ctx, subject))) return each.to;
        }
    }
    return TYD_NO_STATE;
}

tyd_status tyd_machine_go_sized(tyd_ctx *ctx, const tyd_machine_def *def, size_t def_size,
                                tyd_machine *machine, void *subject, size_t state) {
    lineage all;
    return machine && trace(&all, def, def_size) ? go(ctx, &all, machine, subject, state)
                                                 : TYD_INVALID;
}

tyd_status tyd_machine_step_sized(tyd_ctx *ctx, const tyd_machine_def *def, size_t def_size,
                                  tyd_machine *machine, void *subject) {
    lineage all;
    if (!machine || machine->state >= TYD_STATES_MAX || !trace(&all, def, def_size))
        return TYD_INVALID;
    tyd_status status = machine->is_running ? TYD_OK : go(ctx, &all, machine, subject, 0);
    for (int taken = 0; status == TYD_OK && taken < TYD_TRANSITIONS_PER_STEP; taken++) {
        size_t next = choose(ctx, &all, machine->state, subject);
        if (next == TYD_NO_STATE) break;
        status = go(ctx, &all, machine, subject, next);
    }
    tyd_state_hook *execute = status == TYD_OK ? state_at(&all, machine->state).execute : NULL;
    if (execute) execute(ctx, subject);
    return status;
}

static tyd_status check_transitions(const lineage *all, const tyd_machine_def *def,
                                    tyd_error *error) {
    for (size_t t = 0; t < def->transitions.count; t++) {
        tyd_transition_def each;
        if (!LIST_ITEM(def->transitions, t, &each)) return FAIL_TOO_NEW(error);
        if (!state_at(all, each.to).name) {
            return FAIL(error, TYD_INVALID, "transition %zu leads to state %zu, which has no name",
                        t, each.to);
        }
        for (size_t from = 0; from < TYD_STATES_MAX; from++) {
            if (!(each.from & TYD_FROM(from)) || state_at(all, from).name) continue;
            return FAIL(
                error, TYD_INVALID,
                "transition %zu is from state %zu, which has no name; write `from` with TYD_FROM",
                t, from);
        }
    }
    return TYD_OK;
}

tyd_status tyd_machine_check_sized(const tyd_machine_def *def, size_t def_size, tyd_error *error) {
    lineage all;
    if (!trace(&all, def, def_size)) {
        return FAIL(
            error, TYD_INVALID,
            "write its lists with TYD_STATES and TYD_TRANSITIONS, and give it %d bases at most",
            BASES_MAX);
    }
    tyd_status status =
        state_at(&all, 0).name ? TYD_OK : FAIL(error, TYD_INVALID, "state 0 has no name");
    for (size_t i = 0; i < all.count && status == TYD_OK; i++) {
        status = all.defs[i]->states.count > TYD_STATES_MAX
                     ? FAIL(error, TYD_INVALID, "it has over %d states", TYD_STATES_MAX)
                     : check_transitions(&all, all.defs[i], error);
    }
    return status;
}
