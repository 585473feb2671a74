/* Raises, traces and reports errors. */
#include "run/errors.h"

#include "common/spelling.h"
#include "common/utf8.h"
#include "scheduler/fiber.h"
#include "scheduler/handler_call.h"
#include "scheduler/output.h"

enum { FRAMES_MAX = 16, MESSAGE_MAX = 380, LOGGED_PER_SECOND = 10, STEPS_TO_RAISE = 100 };

/* An error is a table with these items, and the field `status`. */
enum { MESSAGE = 1, CODE, TRACEBACK };

static int to_text(lua_State *L) {
    lua_rawgeti(L, 1, MESSAGE);
    return 1;
}

static int concatenate(lua_State *L) {
    luaL_tolstring(L, 1, NULL);
    luaL_tolstring(L, 2, NULL);
    lua_concat(L, 2);
    return 1;
}

void errors_open(lua_State *L) {
    luaL_setfuncs(L, (luaL_Reg[]){{"__tostring", to_text}, {"__concat", concatenate}, {0}}, 0);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
}

void status_push(lua_State *L, tyd_status status) {
    if (status < TYD_FIRST_SERVICE_STATUS) {
        lua_pushstring(L, tyd_status_name(status));
        return;
    }
    const lua_names *names = &run_of(L)->build->refusals;
    for (size_t i = 0; i < names->count; i++) {
        const ProtobufCEnumValue *each = names->items[i].value;
        if (each->value != status) continue;
        lua_pushstring(L, each->name);
        return;
    }
    lua_pushinteger(L, status);
}

/* Of two that have one name, the game's is the higher, and is meant. */
static tyd_status status_named(lua_State *L, const char *name) {
    spelling guess = {.typed = name};
    const lua_names *names = &run_of(L)->build->refusals;
    const ProtobufCEnumValue *named = NULL;
    for (size_t i = 0; i < names->count; i++) {
        const ProtobufCEnumValue *each = names->items[i].value;
        if (strcmp(each->name, name) == 0 && (!named || each->value > named->value)) named = each;
        spelling_consider(&guess, each->name);
    }
    if (named && named->value >= TYD_FIRST_SERVICE_STATUS) return named->value;
    if (named) vm_raise(L, "%s is %d, but a game's statuses are from 1000", name, named->value);
    for (tyd_status each = TYD_FAILED; strcmp(tyd_status_name(each), "unknown") != 0; each++) {
        if (strcmp(tyd_status_name(each), name) == 0) return each;
        spelling_consider(&guess, tyd_status_name(each));
    }
    vm_raise(L, "there is no status \"%s\"%s%s%s", name,
             SUGGESTION(guess, "; give \"refused\", or a value of the module's `refusals`"));
}

tyd_status status_at(lua_State *L, int index) {
    lua_Integer number = lua_type(L, index) == LUA_TSTRING ? status_named(L, lua_tostring(L, index))
                                                           : lua_tointeger(L, index);
    if (number > TYD_OK && number <= UINT16_MAX) return (tyd_status)number;
    vm_raise(L, "%s is no status: give a name, such as \"refused\", or a number from 1 to 65535",
             luaL_tolstring(L, index, NULL));
}

/* Takes the message on the top of the stack. */
static void push_error(lua_State *L, tyd_status status) {
    lua_createtable(L, TRACEBACK, 1);
    lua_insert(L, -2);
    lua_rawseti(L, -2, MESSAGE);
    lua_pushinteger(L, status);
    lua_rawseti(L, -2, CODE);
    push_kept(L, KEPT_ERROR);
    lua_setmetatable(L, -2);
}

void status_raise(lua_State *L, tyd_status status, const char *what) {
    vm_spend(L, STEPS_TO_RAISE);
    status_push(L, status);
    vm_push_place(L);
    const char *why =
        status == TYD_CANNOT_AWAIT ? "this function can't wait" : tyd_status_text(status);
    lua_pushfstring(L, "%s: %s: %s", what, luaL_tolstring(L, -2, NULL), why);
    lua_remove(L, -2);
    lua_concat(L, 2);
    push_error(L, status);
    lua_insert(L, -2);
    lua_setfield(L, -2, "status");
    lua_error(L);
    __builtin_unreachable();
}

int status_push_found(lua_State *L, tyd_status status, const char *what) {
    if (status != TYD_NOT_FOUND) status_check(L, status, what);
    lua_pushboolean(L, status == TYD_OK);
    return 1;
}

static bool is_ours(lua_State *L) {
    return lua_istable(L, -1) && has_kept_metatable(L, -1, KEPT_ERROR);
}

tyd_status errors_carried_status(lua_State *L) {
    if (!is_ours(L)) return TYD_OK;
    lua_rawgeti(L, -1, CODE);
    tyd_status status = (uint16_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return status;
}

bool errors_is_unwinding(const tyd_ctx *ctx, tyd_status status) {
    return is_unwinding(ctx, status) ||
           (status == TYD_CONFLICT && ctx->output && ctx->output->doom == STATUS_GIVE_WAY);
}

static bool is_no_fault(lua_State *L) {
    tyd_status status = errors_carried_status(L);
    return status != TYD_OK && !vm_is_doomed(L) &&
           (tyd_is_refusal(status) || errors_is_unwinding(core_of(L)->running->ctx, status));
}

/* The runtime has called the outermost function, so only the run knows its name. */
static void add_frame(luaL_Buffer *lines, lua_State *L, lua_Debug *frame, int level) {
    const struct run *run = core_of(L)->running;
    const char *name = frame->name;
    if (!name && run && !frame->istailcall && !lua_getstack(L, level + 2, &(lua_Debug){0}))
        name = run->function;
    if (name) {
        lua_pushfstring(L, "\n%s:%d: in %s", frame->short_src, frame->currentline, name);
    } else if (frame->linedefined == 0) {
        lua_pushfstring(L, "\n%s:%d: at the top", frame->short_src, frame->currentline);
    } else {
        lua_pushfstring(L, "\n%s:%d: in the function of line %d", frame->short_src,
                        frame->currentline, frame->linedefined);
    }
    luaL_addvalue(lines);
}

/* For a fault in what a function has returned or left behind. See run_call. */
static void add_ended_function(luaL_Buffer *lines, lua_State *L, lua_Debug *outermost) {
    const struct run *run = core_of(L)->running;
    if (!run || !lua_getlocal(L, outermost, 1)) return;
    if (!lua_isfunction(L, -1)) {
        lua_pop(L, 1);
        return;
    }
    lua_getinfo(L, ">S", outermost);
    lua_pushfstring(L, "\n%s:%d: as %s began or ended", outermost->short_src,
                    outermost->linedefined, run->function ? run->function : "this function");
    luaL_addvalue(lines);
}

static void push_traceback(lua_State *L) {
    luaL_Buffer lines;
    luaL_buffinit(L, &lines);
    lua_Debug frame;
    int level = 1, shown = 0;
    for (; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Slnt", &frame);
        if (frame.currentline <= 0) continue;
        if (shown++ == FRAMES_MAX) {
            luaL_addstring(&lines, "\n...");
            break;
        }
        add_frame(&lines, L, &frame, level);
    }
    if (shown == 0 && lua_getstack(L, level - 1, &frame)) add_ended_function(&lines, L, &frame);
    luaL_pushresult(&lines);
}

int errors_trace(lua_State *L) {
    lua_settop(L, 1);
    if (is_no_fault(L)) return 1;
    if (!is_ours(L)) {
        /* While the budget's error is raised no hook is on, so nothing could stop a __tostring. */
        vm_is_doomed(L) && !lua_isstring(L, 1) ? lua_pushliteral(L, "stopped")
                                               : luaL_tolstring(L, 1, NULL);
        push_error(L, TYD_OK);
    }
    bool is_traced = lua_rawgeti(L, -1, TRACEBACK) != LUA_TNIL;
    lua_pop(L, 1);
    if (is_traced) return 1;
    push_traceback(L);
    lua_rawseti(L, -2, TRACEBACK);
    return 1;
}

tyd_status errors_outcome(lua_State *L) {
    vm_fate fate = (vm_fate)vm_of(L)->budget.fate;
    if (fate != VM_SOUND) return fate == VM_OUT_OF_TIME ? TYD_LIMIT : TYD_NO_MEMORY;
    tyd_status status = errors_carried_status(L);
    return status == TYD_OK ? TYD_FAILED : status;
}

static const char *text_of_item(lua_State *L, int item) {
    const char *text = lua_rawgeti(L, -1, item) == LUA_TSTRING ? lua_tostring(L, -1) : "";
    lua_pop(L, 1);
    return text;
}

/* A message stays on one line, since those that follow are calls. */
void errors_describe(lua_State *L, char text[TRACEBACK_SIZE]) {
    const char *message = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error";
    if (is_ours(L)) message = text_of_item(L, MESSAGE);
    int size = snprintf(text, TRACEBACK_SIZE, "%.*s", MESSAGE_MAX, message);
    for (char *end = text; (end = strchr(end, '\n'));) *end = ' ';
    if (is_ours(L))
        snprintf(text + size, (size_t)(TRACEBACK_SIZE - size), "%s", text_of_item(L, TRACEBACK));
    utf8_mend(text);
}

static void keep_for_console(const struct run *run, const char *text) {
    struct script_error *all = run->core->interpreter.errors, *chosen = all;
    for (struct script_error *each = all; each < all + SCRIPT_ERRORS_KEPT; each++) {
        if (strcmp(each->traceback, text) == 0) {
            chosen = each;
            break;
        }
        if (chosen->count > 0 && (each->count == 0 || each->time < chosen->time)) chosen = each;
    }
    uint64_t count = strcmp(chosen->traceback, text) == 0 ? chosen->count : 0;
    *chosen =
        (struct script_error){shard_now(run->core->shard), run->ctx->self, .count = count + 1};
    snprintf(chosen->module, sizeof chosen->module, "%s", run->build->def.name);
    if (run->ctx->actor)
        snprintf(chosen->actor_type, sizeof chosen->actor_type, "%s", run->ctx->actor->type->name);
    snprintf(chosen->traceback, sizeof chosen->traceback, "%s", text);
}

static bool may_log(struct lua_core *core) {
    tyd_time now = shard_now(core->shard);
    if (now - core->errors.since >= TYD_SEC(1)) core->errors = (log_ration){.since = now};
    bool has_room = core->errors.lines++ < LOGGED_PER_SECOND;
    counter_add(&core->shard->metrics.log_lines_dropped, !has_room);
    return has_room;
}

void errors_report(lua_State *L, const struct run *run) {
    if (is_no_fault(L)) return;
    metrics *figures = &run->core->shard->metrics;
    vm_fate fate = (vm_fate)vm_of(L)->budget.fate;
    counter_add(&figures->lua_errors, 1);
    if (fate != VM_SOUND)
        counter_add(
            fate == VM_OUT_OF_TIME ? &figures->limit_lua_timeout : &figures->limit_lua_bytes, 1);

    char text[TRACEBACK_SIZE], *rest = text;
    errors_describe(L, text);
    size_t size = strlen(text); /* Lua traces nothing when a block of memory is refused */
    if (!is_ours(L) && run->function)
        snprintf(text + size, sizeof text - size, "\nin %s", run->function);
    keep_for_console(run, text);
    if (!may_log(run->core)) return;
    tyd_log(run->ctx, TYD_LOG_ERROR, "%s", strsep(&rest, "\n"));
    for (const char *call; (call = strsep(&rest, "\n"));)
        tyd_log(run->ctx, TYD_LOG_ERROR, "  %s", call);
}
