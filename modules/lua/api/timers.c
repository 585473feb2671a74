/* Timers, chains, the calendar, and durable timers. */
#include <tickyard/persistent.h>

#include "api/values.h"
#include "run/callbacks.h"

#define MISSED_POLICIES "skip catch_up"
#define RECURRENCES "once daily weekly monthly"

/* Stands in for the group 0, which is none. */
#define GROUP_ZERO UINT64_C(0x8000000000000000)

static uint64_t group_at(lua_State *L, int index) {
    uint64_t key = argument_key(L, index);
    return key || lua_isnoneornil(L, index) ? key : GROUP_ZERO;
}

static uint64_t option_group(options given) {
    option_push(given, "group");
    return group_at(given.L, lua_gettop(given.L));
}

/* Takes the call and the value on the top of the stack. */
static int remember(lua_State *L, const struct run *run, tyd_status status, const tyd_timer *timer,
                    bool has_work) {
    status_check(L, status, "the timer");
    callbacks_push_new(L, -2, -1);
    if (has_work) lua_pushinteger(L, 1);
    if (has_work) lua_rawseti(L, -2, CALLBACK_HAS_WORK);
    callbacks_set(L, run, (callback_key){timer->bits, .kind = CALLBACK_TIMER});
    return push_id(L, timer->bits);
}

static const char *label_for(lua_State *L, int call) {
    return lua_type(L, call) == LUA_TSTRING ? lua_tostring(L, call) : NULL;
}

static int start_plain(lua_State *L, tyd_timer_def def) {
    struct run *run = actor_run_of(L);
    lua_settop(L, 3);
    callbacks_check_call(L, run, 2);
    def.opcode = run->build->callback_opcode;
    def.label = label_for(L, 2);
    tyd_timer timer;
    return remember(L, run, tyd_timer_start(run->ctx, &def, &timer), &timer, false);
}

static int after(lua_State *L) {
    return start_plain(L, (tyd_timer_def){.after = argument_duration(L, 1)});
}

static int every(lua_State *L) {
    return start_plain(L, (tyd_timer_def){.every = argument_duration(L, 1)});
}

static tyd_timer_step step_from(options given) {
    return (tyd_timer_step){option_duration(given, "after"),
                            option_duration(given, "every"),
                            option_count(given, "count"),
                            (tyd_missed_policy)option_choice(given, "missed", MISSED_POLICIES),
                            .body = option_bytes(given, "input"),
                            .work = option_text(given, "work")};
}

/* Takes the list on the top of the stack, and pushes that of the steps' calls. */
static void read_steps(options given, const struct run *run, tyd_timer_def *def) {
    lua_State *L = given.L;
    int steps_at = lua_gettop(L);
    size_t count = lua_rawlen(L, steps_at);
    if (count == 0 || count > TYD_STEPS_MAX)
        vm_raise(L, "a chain has 1 to %d steps", TYD_STEPS_MAX);
    tyd_timer_step *steps = lua_newuserdatauv(L, count * sizeof *steps, 0);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, steps_at, (lua_Integer)i + 1);
        options step = options_at(L, -1, "after every count missed call work input", NULL);
        steps[i] = step_from(step);
        if (option_push(step, "call") == LUA_TNIL) option_push(given, "call");
        callbacks_check_call(L, run, -1);
        lua_rawseti(L, step.index - 1, (lua_Integer)i + 1);
        lua_settop(L, step.index - 1);
    }
    def->steps.items = steps;
    def->steps.count = count;
}

static const char *push_call(options given, const struct run *run) {
    option_push(given, "call");
    callbacks_check_call(given.L, run, -1);
    const char *label = option_text(given, "label");
    return label ? label : label_for(given.L, -1);
}

static int start(lua_State *L) {
    struct run *run = actor_run_of(L);
    options given =
        options_at(L, 1, "after every count missed call value work input label group steps", NULL);
    tyd_timer_step only = step_from(given);
    tyd_timer_def def = {only.after,
                         only.every,
                         only.count,
                         only.missed,
                         run->build->callback_opcode,
                         only.body,
                         only.work,
                         option_text(given, "label"),
                         .group = option_group(given)};
    if (option_push_as(given, "steps", LUA_TTABLE)) {
        read_steps(given, run, &def);
    } else {
        def.label = push_call(given, run);
    }
    bool has_work = def.work != NULL;
    for (size_t i = 0; i < def.steps.count; i++) has_work |= def.steps.items[i].work != NULL;
    option_push(given, "value");
    tyd_timer timer;
    return remember(L, run, tyd_timer_start(run->ctx, &def, &timer), &timer, has_work);
}

static tyd_calendar_def rule_from(options given) {
    return (tyd_calendar_def){(tyd_recurrence)option_choice(given, "recur", RECURRENCES),
                              option_count(given, "year"),
                              option_count(given, "month"),
                              option_count(given, "day"),
                              option_count(given, "hour"),
                              option_count(given, "minute"),
                              option_count(given, "second"),
                              .time_zone = option_text(given, "time_zone"),
                              .at = option_duration(given, "at")};
}

static int start_by_calendar(lua_State *L) {
    struct run *run = actor_run_of(L);
    options given = options_at(L, 1,
                               "recur year month day hour minute second time_zone at missed call "
                               "value work input label group",
                               NULL);
    tyd_calendar_def def = rule_from(given);
    def.missed = (tyd_missed_policy)option_choice(given, "missed", MISSED_POLICIES);
    def.opcode = run->build->callback_opcode;
    def.body = option_bytes(given, "input");
    def.work = option_text(given, "work");
    def.group = option_group(given);
    def.label = push_call(given, run);
    option_push(given, "value");
    tyd_timer timer;
    return remember(L, run, tyd_calendar_start(run->ctx, &def, &timer), &timer, def.work != NULL);
}

static int next_by_calendar(lua_State *L) {
    tyd_ctx *ctx = ctx_of(L);
    tyd_wall_time from = lua_isnoneornil(L, 2) ? tyd_wall_now(ctx) : argument_duration(L, 2), next;
    tyd_calendar_def def =
        rule_from(options_at(L, 1, "recur year month day hour minute second time_zone at", NULL));
    status_check(L, tyd_calendar_next(ctx, &def, from, &next), "the calendar's rule");
    next == TYD_FOREVER ? lua_pushnil(L) : push_seconds(L, next);
    return 1;
}

/* A field that has never held a timer is nil. */
static tyd_timer timer_at(lua_State *L, int index) {
    return (tyd_timer){lua_isnil(L, index) ? 0 : argument_id(L, index)};
}

static int cancel(lua_State *L) {
    struct run *run = actor_run_of(L);
    tyd_timer timer = timer_at(L, 1);
    tyd_status status = tyd_timer_cancel(run->ctx, timer);
    if (status == TYD_OK && !run->ctx->output) {
        lua_pushnil(L);
        callbacks_set(L, run, (callback_key){timer.bits, .kind = CALLBACK_TIMER});
    }
    return status_push_found(L, status, "the timer");
}

static int rearm(lua_State *L) {
    return status_push_found(L, tyd_timer_rearm(ctx_of(L), timer_at(L, 1), argument_duration(L, 2)),
                             "the timer");
}

static int pause_one(lua_State *L) {
    return status_push_found(L, tyd_timer_pause(ctx_of(L), timer_at(L, 1)), "the timer");
}

static int resume_one(lua_State *L) {
    return status_push_found(L, tyd_timer_resume(ctx_of(L), timer_at(L, 1)), "the timer");
}

static int remaining(lua_State *L) {
    tyd_duration left;
    tyd_timer_remaining(ctx_of(L), timer_at(L, 1), &left) == TYD_OK ? push_seconds(L, left)
                                                                    : lua_pushnil(L);
    return 1;
}

static int for_group(lua_State *L, size_t (*act)(tyd_ctx *ctx, uint64_t group)) {
    luaL_checkany(L, 1);
    lua_pushinteger(L, (lua_Integer)act(ctx_of(L), group_at(L, 1)));
    return 1;
}

static int cancel_group(lua_State *L) {
    return for_group(L, tyd_timer_cancel_group);
}

static int pause_group(lua_State *L) {
    return for_group(L, tyd_timer_pause_group);
}

static int resume_group(lua_State *L) {
    return for_group(L, tyd_timer_resume_group);
}

static uint16_t durable_opcode(lua_State *L, const struct lua_type *type, const char *name) {
    for (size_t i = 0; name && i < type->def.handlers.count; i++) {
        const struct lua_handler *each = &type->handlers[i];
        if (each->name && !each->method && strcmp(each->name, name) == 0) return each->opcode;
    }
    vm_raise(L,
             "a durable timer's `call` names a function of a type that is saved, and neither a "
             "hook nor an rpc's; \"%s\" has none such as \"%s\"",
             type->name, name ? name : "");
}

static int start_durable(lua_State *L) {
    struct run *run = actor_run_of(L);
    options given = options_at(
        L, 1, "name call value at after every recur day hour minute second time_zone catches_up",
        NULL);
    tyd_calendar_def rule = rule_from(given);
    const char *call = option_text(given, "call"), *name = option_text(given, "name");
    tyd_durable_def def = {name ? name : call,
                           NULL,
                           rule.at,
                           option_duration(given, "after"),
                           option_duration(given, "every"),
                           rule.repeat,
                           rule.day,
                           rule.hour,
                           rule.minute,
                           rule.second,
                           durable_opcode(L, run->type, call),
                           rule.time_zone,
                           option_bytes(given, "value"),
                           option_flag(given, "catches_up")};
    if (def.body.size > TYD_TIMER_BODY_MAX)
        vm_raise(L, "a durable timer's value has %d bytes at most; keep the rest in self.saved",
                 TYD_TIMER_BODY_MAX);
    status_check(L, tyd_durable_start(run->ctx, &def), "the durable timer");
    return 0;
}

static int cancel_durable(lua_State *L) {
    return status_push_found(L, tyd_durable_cancel(ctx_of(L), luaL_checkstring(L, 1)),
                             "the durable timer");
}

static int durable_due(lua_State *L) {
    tyd_wall_time due;
    tyd_status status = tyd_durable_due(ctx_of(L), luaL_checkstring(L, 1), &due);
    if (status == TYD_NOT_FOUND) return push_id(L, 0);
    status_check(L, status, "the durable timer");
    push_seconds(L, due);
    return 1;
}

static void open_timers(lua_State *L) {
    static const luaL_Reg timer[] = {{"start", start},
                                     {"cancel", cancel},
                                     {"rearm", rearm},
                                     {"pause", pause_one},
                                     {"resume", resume_one},
                                     {"remaining", remaining},
                                     {"cancel_group", cancel_group},
                                     {"pause_group", pause_group},
                                     {"resume_group", resume_group},
                                     {0}};
    api_add(L, NULL, (luaL_Reg[]){{"after", after}, {"every", every}, {0}});
    api_add(L, "timer", timer);
    api_add(L, "calendar",
            (luaL_Reg[]){{"start", start_by_calendar}, {"next", next_by_calendar}, {0}});
    api_add(L, "durable",
            (luaL_Reg[]){
                {"start", start_durable}, {"cancel", cancel_durable}, {"due", durable_due}, {0}});
}

const struct lua_binding timer_binding = {.open = open_timers};
