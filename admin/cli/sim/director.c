/* The module that makes a scenario's units, takes its steps, and hears its events. */
#include "sim/director.h"

#include <stdio.h>
#include <tickyard/sim.h>

#include "common/check.h"
#include "common/input/hint.h"
#include "loading.h"
#include "sim/timeline.h"
#include "support/must.h"

/* The last of the examples' opcodes, which no game has. */
enum { OP_STEP = 298, OP_EVENT };
enum { ROOM_FOR_ALL = 1 << 24, KEYS_SUGGESTED = 1000 };

#define DIRECTOR "tickyard sim"

/* A command plays one scenario at a time. */
static struct {
    scenario *story;
    problems *faults;
    timeline output;
} show;

static place place_at(int line) {
    return (place){show.story->path, line};
}

static void check_reference(tyd_ctx *ctx, const char *table_name, const char *key, const char *name,
                            int line) {
    const tyd_table *table = tyd_table_get(ctx, table_name);
    if (!name || tyd_table_find(table, name)) return;
    hint advice = hint_for(name, show.faults);
    for (size_t i = 0; i < MIN(tyd_table_count(table), KEYS_SUGGESTED) && !advice.is_unread; i++)
        hint_offer(&advice, tyd_table_key(table, i));
    problems_add(show.faults, place_at(line), "%s: \"%s\" is not in the table \"%s\"; %s", key,
                 name, table_name, tyd_table_count(table) ? hint_text(&advice) : "it has no rows");
}

/* A mesh's floor may end a little short of its geometry. */
static void doubt_point(const tyd_level_info *level, tyd_point at, int line) {
    if (at.x >= level->low.x - 1 && at.x <= level->high.x + 1 && at.y >= level->low.y - 1 &&
        at.y <= level->high.y + 1)
        return;
    problems_warn(show.faults, place_at(line),
                  "at: [%g, %g] is outside the map, which is from [%g, %g] to [%g, %g], so the "
                  "nearest free place is taken%s",
                  at.x, at.y, level->low.x, level->low.y, level->high.x, level->high.y,
                  scenario_has_mesh(show.story) ? "" : "; points are not in pixels");
}

static tyd_status check_level(tyd_ctx *ctx) {
    const scenario *story = show.story;
    tyd_level_info level;
    TYD_TRY(tyd_level_check(ctx, &story->zone, &level));
    if (!story->zone.level) return TYD_OK; /* walls alone have no outside */
    for (size_t i = 0; i < story->unit_count; i++)
        doubt_point(&level, story->units[i].at, story->units[i].line);
    for (size_t i = 0; i < story->step_count; i++) {
        const scenario_step *step = &story->steps[i];
        if (!step->is_repeat && (step->action == DO_MOVE || step->action == DO_WALK))
            doubt_point(&level, step->point, step->line);
    }
    return TYD_OK;
}

static tyd_status prepare(tyd_ctx *ctx) {
    const scenario *story = show.story;
    for (size_t i = 0; i < story->step_count; i++) {
        const scenario_step *step = &story->steps[i];
        if (step->is_repeat) continue;
        if (step->action == DO_USE)
            check_reference(ctx, TYD_SKILLS_TABLE, "skill", step->name, step->line);
        if (step->action <= DO_REMOVE)
            check_reference(ctx, "buffs", "buff", step->name, step->line);
    }
    for (size_t i = 0; i < story->unit_count; i++)
        check_reference(ctx, "monsters", "monster", story->units[i].monster, story->units[i].line);
    return story->zone.level || story->zone.walls.count > 0 ? check_level(ctx) : TYD_OK;
}

static tyd_status spawn_unit(tyd_ctx *ctx, tyd_actor zone, scenario_unit *unit) {
    tyd_unit_def def = {.hp = unit->hp,
                        .stats = {unit->stats, unit->stat_count},
                        .zone = zone,
                        .at = unit->at,
                        .height = unit->height,
                        .sight = unit->sight,
                        .monster = unit->monster};
    return tyd_unit_spawn(ctx, &def, &unit->actor);
}

static tyd_status start(tyd_ctx *ctx, void *state) {
    tyd_actor zone;
    tyd_status status = tyd_zone_spawn(ctx, &show.story->zone, &zone);
    for (uint16_t event = TYD_BUFF_APPLIED; event <= TYD_MONSTER_DISMISSED && status == TYD_OK;
         event++) {
        status = tyd_subscribe(ctx, tyd_topic_of(event, 0), OP_EVENT);
    }
    for (size_t i = 0; i < show.story->unit_count && status == TYD_OK; i++)
        status = spawn_unit(ctx, zone, &show.story->units[i]);
    timeline_open(&show.output, ctx, show.story);
    return status;
}

static tyd_actor actor_of(unit_ref unit) {
    return roll_find(&show.output.names, unit);
}

static tyd_status perform(tyd_ctx *ctx, const scenario_step *step) {
    tyd_actor from = actor_of(step->from), to = actor_of(step->to);
    uint64_t count = (uint64_t)step->count;
    switch (step->action) {
    case DO_APPLY:
        return tyd_buff_apply(
            ctx, to, &(tyd_buff_def){step->name, from, step->duration, step->amount, count});
    case DO_REMOVE:
        return tyd_buff_remove(ctx, to,
                               &(tyd_buff_filter){step->name, .source = from, .stacks = count});
    case DO_DISPEL:
        return tyd_buff_remove(ctx, to, &(tyd_buff_filter){.dispel = step->name, .stacks = count});
    case DO_DAMAGE:
        return tyd_unit_damage(ctx, to, &(tyd_damage){.amount = step->amount, .source = from});
    case DO_HEAL: return tyd_unit_heal(ctx, to, step->amount, from);
    case DO_REVIVE: return tyd_unit_revive(ctx, to, step->amount);
    case DO_THREAT: return tyd_monster_add_threat(ctx, to, from, step->amount);
    case DO_TAUNT: return tyd_monster_taunt(ctx, to, from, step->duration);
    case DO_MOVE: return tyd_unit_teleport(ctx, to, step->point);
    case DO_WALK: return tyd_unit_walk(ctx, to, step->point);
    case DO_USE:
        return tyd_skill_use(ctx, to,
                             &(tyd_skill_def){step->name, actor_of(step->on), step->point});
    case DO_INTERRUPT: return tyd_skill_interrupt(ctx, to, from);
    case DO_EXPLAIN:
        timeline_threat(&show.output, ctx, to);
        timeline_rules(&show.output, ctx, to);
        break;
    case DO_LEAVE: return tyd_stop(ctx, to);
    case DO_STAT:
        timeline_stat(&show.output, tyd_now(ctx), to, tyd_unit_of(ctx, to), step->name);
        break;
    }
    return TYD_OK;
}

static tyd_status on_step(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    const scenario_step *step = &show.story->steps[*(const size_t *)msg->body.data];
    const unit_ref named[] = {step->to, step->from, step->on};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (!named[i].unit || actor_of(named[i]).bits) continue;
        problems_warn(show.faults, place_at(step->line),
                      "\"%s\" has yet to be called, so this step does nothing",
                      roll_id(named[i]).text);
        return TYD_OK;
    }
    bool is_there = tyd_unit_of(ctx, actor_of(step->to)) != NULL;
    tyd_status status = is_there ? perform(ctx, step) : TYD_OK;
    if (!is_there && !step->is_repeat)
        problems_warn(show.faults, place_at(step->line),
                      "\"%s\" has left, so this step does nothing", roll_id(step->to).text);
    if (status != TYD_OK)
        problems_add(show.faults, place_at(step->line), "this step failed: %s",
                     tyd_status_text(status));
    return TYD_OK;
}

static tyd_status on_event(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    if (show.output.is_open) timeline_event(&show.output, ctx, msg->body.data);
    return TYD_OK;
}

static const tyd_actor_def director_actor = {
    .name = DIRECTOR,
    .route = TYD_SERVICE,
    .mailbox = ROOM_FOR_ALL,
    .on_start = start,
    .handlers =
        TYD_HANDLERS({.opcode = OP_STEP, .fn = on_step, .size = sizeof(size_t)},
                     {.opcode = OP_EVENT, .fn = on_event, .min_size = sizeof(tyd_unit_event)}),
};

static const tyd_module_def director =
    TYD_MODULE_DEF(.name = DIRECTOR, .opcodes = TYD_OPCODES({OP_STEP, OP_EVENT}),
                   .actors = TYD_ACTORS(&director_actor), .on_prepare = prepare);

/* A simulation that is ready to start, or NULL after adding problems. */
static tyd_sim *set_stage(scenario *story, problems *faults) {
    show.story = story;
    show.faults = faults;
    size_t earlier_faults = faults->count;
    tyd_sim *sim;
    tyd_error error;
    if (tyd_sim_create(&(tyd_sim_def){.seed = story->seed}, &sim, &error) != TYD_OK) {
        problems_add(faults, COMMAND_LINE, "%s", error.message);
        return NULL;
    }
    loading_extras extras = {&director, story->tables, story->table_count};
    loading_run(tyd_sim_runtime(sim), &story->modules, &extras, faults);
    if (faults->count == earlier_faults) return sim;
    tyd_sim_destroy(sim);
    return NULL;
}

bool director_check(scenario *story, problems *faults) {
    tyd_sim *sim = set_stage(story, faults);
    tyd_sim_destroy(sim);
    return sim != NULL;
}

/* In slices, so that it ends soon once nobody reads the output. */
static void advance_to(tyd_sim *sim, tyd_time time) {
    do {
        tyd_sim_advance(sim, MIN(time - tyd_sim_now(sim), TYD_MINUTES(1)));
    } while (tyd_sim_now(sim) < time && !ferror(stdout));
}

static void play(tyd_sim *sim, const scenario *story) {
    tyd_runtime *runtime = tyd_sim_runtime(sim);
    tyd_actor actor = tyd_runtime_find(runtime, DIRECTOR);
    for (size_t i = 0;
         i < story->step_count && story->steps[i].at <= story->until && !ferror(stdout); i++) {
        advance_to(sim, story->steps[i].at);
        if (tyd_post(runtime, actor, OP_STEP, TYD_BODY(i)) != TYD_OK) must_have(NULL);
    }
    advance_to(sim, story->until);
}

int director_play(scenario *story, bool prints_json, problems *faults) {
    show.output.prints_json = prints_json;
    tyd_sim *sim = set_stage(story, faults);
    if (!problems_finish(faults)) {
        tyd_sim_destroy(sim);
        return EXIT_BAD_INPUT;
    }
    tyd_error error;
    if (tyd_runtime_start(tyd_sim_runtime(sim), &error) == TYD_OK) {
        play(sim, story);
    } else {
        problems_add(faults, COMMAND_LINE, "%s", error.message);
    }
    timeline_close(&show.output); /* what happens in the shutdown is no part of the story */
    tyd_sim_destroy(sim);
    return report_flush_output() && problems_finish(faults) ? EXIT_SUCCESS : EXIT_FAILURE;
}
