/* tickyard.brain and tickyard.extra_state, and the hooks that call their functions. */
#include "common/spelling.h"
#include "describe/functions.h"
#include "game/bindings.h"
#include "game/exports.h"
#include "game/mind.h"

#define BRAIN "brain"
#define EXTRA_STATE "extra_state"

static const char *const standard_states[] = {
    [TYD_STATE_IDLE] = "idle",     [TYD_STATE_WANDER] = "wander", [TYD_STATE_CHASE] = "chase",
    [TYD_STATE_ATTACK] = "attack", [TYD_STATE_RETURN] = "return", [TYD_STATE_DEAD] = "dead"};

typedef struct {
    tyd_mind *mind;
    const char *hook;
    bool is_condition;
} thought;

/* From a brain on the top of the stack to the transition or the state that has the hook. */
static void push_part(lua_State *L, const thought *self) {
    const tyd_brain_def *def = self->mind->owner->value;
    lua_getfield(L, -1, self->is_condition ? "transitions" : "states");
    self->is_condition ? lua_geti(L, -1, self->mind->transition + 1)
                       : lua_getfield(L, -1, def->states.items[self->mind->state].name);
}

/* TYD_OK if the function gives a true value. */
static tyd_status call_hook(lua_State *L, struct run *run, void *data) {
    const thought *self = data;
    const tyd_export_def *owner = self->mind->owner;
    run->type = NULL; /* the running actor depends on the drive */
    if (!export_push(L, run, owner->kind, owner->name)) return TYD_NOT_FOUND;
    if (strcmp(owner->kind, BRAIN) == 0) push_part(L, self);
    export_push_hook(L, run, self->hook);
    mind_push(L, run, self->mind);
    lua_call(L, 1, 1);
    return lua_toboolean(L, -1) ? TYD_OK : TYD_REFUSED;
}

static bool on_when(tyd_ctx *ctx, void *mind) {
    return run_lua(ctx, call_hook, &(thought){mind, "when", true}) == TYD_OK;
}

static void on_enter(tyd_ctx *ctx, void *mind) {
    run_lua(ctx, call_hook, &(thought){mind, "enter", false});
}

static void on_execute(tyd_ctx *ctx, void *mind) {
    run_lua(ctx, call_hook, &(thought){mind, "execute", false});
}

static void on_exit_state(tyd_ctx *ctx, void *mind) {
    run_lua(ctx, call_hook, &(thought){mind, "exit", false});
}

static tyd_status forget(lua_State *L, struct run *run, void *monster) {
    mind_forget(L, *(tyd_actor *)monster);
    return TYD_OK;
}

static void on_leave(tyd_ctx *ctx, tyd_actor monster) {
    run_lua(ctx, forget, &monster);
}

static tyd_state_def state_of(options given, const char *name) {
    return (tyd_state_def){name, option_is_hook(given, "enter") ? on_enter : NULL,
                           option_is_hook(given, "execute") ? on_execute : NULL,
                           option_is_hook(given, "exit") ? on_exit_state : NULL};
}

static const char *name_of_state(const tyd_brain_def *def, size_t state) {
    return state < COUNT_OF(standard_states) ? standard_states[state]
                                             : def->states.items[state].name;
}

/* Or TYD_NO_STATE. */
static size_t find_state(const tyd_brain_def *def, spelling *name) {
    for (size_t state = 0; state < def->states.count; state++) {
        const char *known = name_of_state(def, state);
        if (known && strcmp(known, name->typed) == 0) return state;
        if (known) spelling_consider(name, known);
    }
    return TYD_NO_STATE;
}

static void read_states(struct lua_build *build, options brain, tyd_brain_def *def) {
    lua_State *L = brain.L;
    tyd_state_def *states = lua_build_take(build, TYD_STATES_MAX, sizeof *states);
    def->states.items = states;
    def->states.count = TYD_FIRST_OWN_STATE;
    if (!option_push_as(brain, "states", LUA_TTABLE)) return;
    int table = lua_gettop(L);
    size_t count, all;
    const char **names = describe_sorted_keys(L, build, &count, &all);
    if (all != count) options_fail(brain, "give each of the states by its name");
    for (size_t i = 0; i < count; i++, lua_settop(L, table)) {
        if (!names[i][0] || strlen(names[i]) > TYD_NAME_MAX)
            options_fail(brain, "a state's name has 1 to %d bytes", TYD_NAME_MAX);
        size_t state = find_state(def, &(spelling){.typed = names[i]});
        if (state == TYD_NO_STATE) state = def->states.count++;
        if (state == TYD_STATES_MAX)
            options_fail(brain, "a brain may have %d states of its own at most",
                         TYD_STATES_MAX - TYD_FIRST_OWN_STATE);
        const char *where = lua_pushfstring(L, "%sthe state \"%s\": ", brain.place, names[i]);
        lua_getfield(L, table, names[i]);
        states[state] = state_of(options_at(L, -1, "enter execute exit", where), names[i]);
    }
}

/* Takes the name on the top of the stack. */
static size_t take_state(options given, const tyd_brain_def *def) {
    if (lua_type(given.L, -1) != LUA_TSTRING)
        options_fail(given,
                     "it needs the name of a state as `to`, and may have one or a list as `from`");
    spelling name = {.typed = lua_tostring(given.L, -1)};
    size_t state = find_state(def, &name);
    if (state == TYD_NO_STATE)
        options_fail(given, "there is no state \"%s\"%s%s%s", name.typed, SUGGESTION(name, ""));
    lua_pop(given.L, 1);
    return state;
}

static tyd_transition_def transition_of(options given, const tyd_brain_def *def) {
    lua_State *L = given.L;
    option_push(given, "to");
    tyd_transition_def made = {0, take_state(given, def), NULL};
    if (option_is_hook(given, "when")) made.when = on_when;
    int type = option_push(given, "from");
    if (type == LUA_TTABLE) {
        for (lua_pushnil(L); lua_next(L, -2);) made.from |= TYD_FROM(take_state(given, def));
        if (!made.from) options_fail(given, "`from` is empty; for any state, leave it out");
    } else if (type != LUA_TNIL) {
        made.from = TYD_FROM(take_state(given, def));
    }
    return made;
}

static void read_transitions(struct lua_build *build, options brain, tyd_brain_def *def) {
    lua_State *L = brain.L;
    size_t count = option_push_list(brain, "transitions");
    int list_index = lua_gettop(L);
    tyd_transition_def *items = lua_build_take(build, count, sizeof *items);
    for (size_t i = 0; i < count; i++, lua_settop(L, list_index)) {
        const char *where = lua_pushfstring(L, "%stransition %d: ", brain.place, (int)i + 1);
        lua_rawgeti(L, list_index, (lua_Integer)i + 1);
        items[i] = transition_of(options_at(L, -1, "from to when", where), def);
    }
    def->transitions.items = items;
    def->transitions.count = count;
}

static void read_brain(lua_State *L, struct lua_build *build, void *made) {
    options given = declaration_options(L, "value", "states transitions");
    tyd_brain_def *def = made;
    *def = (tyd_brain_def){sizeof(mind_memory), .on_leave = on_leave};
    read_states(build, given, def);
    read_transitions(build, given, def);
}

static void read_extra_state(lua_State *L, struct lua_build *build, void *def) {
    options given = declaration_options(L, "value", "when enter execute exit");
    if (!option_is_hook(given, "when")) options_fail(given, "an extra state needs a `when`");
    tyd_state_def hooks = state_of(given, NULL);
    *(tyd_extra_state_def *)def =
        (tyd_extra_state_def){on_when, hooks.enter, hooks.execute, hooks.exit};
}

static void describe_brains(lua_State *L, struct lua_build *build, int declared) {
    exports_describe(L, build, declared, BRAIN, sizeof(tyd_brain_def), read_brain);
    exports_describe(L, build, declared, EXTRA_STATE, sizeof(tyd_extra_state_def),
                     read_extra_state);
}

static int declare_brain(lua_State *L) {
    return export_declare(L, BRAIN, LUA_TTABLE);
}

static int declare_extra_state(lua_State *L) {
    return export_declare(L, EXTRA_STATE, LUA_TTABLE);
}

static void open_brains(lua_State *L) {
    mind_open(L);
    api_add(L, NULL,
            (luaL_Reg[]){{"brain", declare_brain}, {"extra_state", declare_extra_state}, {0}});
}

const struct lua_binding brain_binding = {.open = open_brains, .describe = describe_brains};
