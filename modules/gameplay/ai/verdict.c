/* Tries a rule's phase, time, conditions and skill, and words the first that fails. */
#include "ai/verdict.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "ai/adds.h"
#include "ai/aim.h"
#include "ai/reach.h"
#include "common/input/decimal.h"
#include "skill/area.h"
#include "unit/cooldowns.h"
#include "unit/pools.h"

typedef struct {
    tyd_ctx *ctx;
    const struct monster *monster;
    const tyd_unit *unit;
    verdict *out;
} trial;

/* Returns false, for the judgement that it explains. */
static TYD_PRINTF(2, 3) bool deny(const trial *self, const char *format, ...) {
    if (!self->out->why) return false;
    va_list values;
    va_start(values, format);
    vsnprintf(self->out->why, self->out->room, format, values);
    va_end(values);
    return false;
}

static double seconds_until(const trial *self, tyd_time time) {
    return ceil((double)(time - tyd_now(self->ctx)) / (double)TYD_MS(1)) / 1000;
}

static double gap_to(const trial *self, const tyd_unit *other) {
    return distance(tyd_unit_position(self->ctx, self->unit), tyd_unit_position(self->ctx, other));
}

static bool hp_holds(const trial *self, const rule_condition *test, const tyd_unit *of,
                     const char *who) {
    wide_integer has = (wide_integer)of->hp * TYD_FIXED(1) * (test->hp.is_percent ? 100 : 1);
    wide_integer mark = (wide_integer)test->hp.amount * (test->hp.is_percent ? of->max_hp : 1);
    return (test->kind == IF_BELOW ? has < mark : (has > mark) == (test->kind == IF_ABOVE)) ||
           deny(self, "%s has %" PRId64 " of %" PRId64 " hp, which is %.4g%%", who, of->hp,
                of->max_hp, 100 * (double)of->hp / (double)of->max_hp);
}

static bool is_crowded(const trial *self, const rule_condition *test) {
    int count = 0;
    LIST_FOR_EACH (each, &self->monster->threats, struct threat_entry, in_holder)
        count += monster_is_within(self->monster, each->foe, test->length, tyd_now(self->ctx));
    return count >= test->foes || deny(self, "%d of its foes %s within %g", count,
                                       count == 1 ? "is" : "are", test->length);
}

static bool has_no_adds(const trial *self) {
    size_t living = adds_living(self->ctx, script_of(self->monster));
    return living == 0 ||
           deny(self, "%zu of its adds %s alive", living, living == 1 ? "is" : "are");
}

static bool had_adds(const trial *self, const rule *tried) {
    const struct script *script = script_of(self->monster);
    bool is_of_phase = tried->phase != ANY_PHASE;
    return (is_of_phase ? script->phase_had_adds : script->fight_had_adds) ||
           deny(self, "it has had no adds in this %s", is_of_phase ? "phase" : "fight");
}

static bool holds(const trial *self, const rule *tried, const rule_condition *test) {
    static const char *const whos[] = {"it", "its target", "its weakest friend"};
    const struct monster *monster = self->monster;
    const char *who = whos[test->subject];
    const tyd_unit *of =
        test->subject == OF_ITSELF ? self->unit
        : test->subject == OF_TARGET
            ? monster->target->foe->body.unit
            : aim_weakest_friend(self->ctx, monster, monster->row->chase_range, NULL);
    if (!of) return deny(self, "no friend is within its chase_range");
    switch (test->kind) {
    case IF_BELOW:
    case IF_AT_MOST:
    case IF_ABOVE: return hp_holds(self, test, of, who);
    case IF_HAS:
        return tyd_unit_stacks(of, test->buff) || deny(self, "%s lacks %s", who, test->buff);
    case IF_LACKS:
        return !tyd_unit_stacks(of, test->buff) || deny(self, "%s has %s", who, test->buff);
    case IF_CASTING: return unit_casting(of) || deny(self, "its target is casting nothing");
    case IF_WITHIN:
    case IF_BEYOND:
        return (gap_to(self, of) <= test->length + SLACK) == (test->kind == IF_WITHIN) ||
               deny(self, "its target is %.4g away", gap_to(self, of));
    case IF_CROWDED: return is_crowded(self, test);
    case IF_NO_ADDS: return has_no_adds(self);
    case IF_ADDS_DEAD: return had_adds(self, tried) && has_no_adds(self);
    }
    return false;
}

static bool deny_readiness(const trial *self, const tyd_skill_row *skill, tyd_skill_reason why) {
    tyd_fixed has;
    switch (why) {
    case TYD_SKILL_NOT_ALLOWED: return deny(self, "it lacks a tag that %s needs", skill->name);
    case TYD_SKILL_BLOCKED: return deny(self, "it has a tag that %s is blocked by", skill->name);
    case TYD_SKILL_BUSY: return deny(self, "it is casting %s", unit_casting(self->unit)->name);
    case TYD_SKILL_NOT_READY:
        return deny(self, "%s is ready in %.10g s", skill->name,
                    seconds_until(self, cooldowns_end(self->ctx, self->unit, skill)));
    case TYD_SKILL_CANT_PAY:
        pool_amount(self->unit, skill->pool, &has);
        return deny(self, "%s costs %s %s, and it has %s", skill->name,
                    decimal_format(skill->cost).text, skill->pool, decimal_format(has).text);
    default: return deny(self, "it is %s", tyd_skill_reason_name(why));
    }
}

static bool deny_aim(const trial *self, const tyd_skill_row *skill, const tyd_unit *on,
                     tyd_skill_reason why) {
    if (why == TYD_SKILL_TOO_FAR)
        return deny(self, "its target is %.4g away, and %s reaches %g", gap_to(self, on),
                    skill->name, skill->range);
    return why == TYD_SKILL_NO_LINE ? deny(self, "it has no clear line to its target")
                                    : deny(self, "%s can't be used on its target", skill->name);
}

/* It would be legal to use a skill on nobody, or to heal the unhurt, but a waste. */
static bool is_worthwhile(const trial *self, const skill_row *skill, skill_aim aim) {
    const tyd_skill_row *row = &skill->row;
    victims all;
    area_gather(self->ctx, self->unit, skill, aim, &all);
    if (all.count == 0) return deny(self, "no foe is in the area of %s", row->name);
    bool only_heals = row->affects != TYD_AFFECTS_FOES && (row->healing > 0 || row->power > 0) &&
                      row->buffs.count + row->self_buffs.count == 0 && !row->dispels[0];
    for (size_t i = 0; i < all.count && only_heals; i++) {
        const tyd_unit *each = unit_find(self->ctx, all.items[i].id);
        if (each->hp < each->max_hp) return true;
    }
    return !only_heals || deny(self, "nobody that %s would heal is hurt", row->name);
}

static bool can_use(const trial *self, const deed *use) {
    const skill_row *skill = skill_find(self->ctx, use->name);
    if (!skill) return deny(self, "the table of skills no longer has %s", use->name);
    tyd_skill_reason why = skill_judge_readiness(self->ctx, self->unit, &skill->row);
    if (why) return deny_readiness(self, &skill->row, why);
    const tyd_unit *on = aim_choose(self->ctx, self->monster, &skill->row, use->aim);
    self->out->use = (tyd_skill_def){use->name, .target = on->id};
    skill_aim aim;
    why = skill_judge(self->ctx, self->unit, &skill->row, &self->out->use, &aim);
    return why ? deny_aim(self, &skill->row, on, why) : is_worthwhile(self, skill, aim);
}

/* A rule that also does something else goes on without its adds. */
static bool can_call(const trial *self, const deed *call) {
    const struct script *script = script_of(self->monster);
    if (script->master.bits) return deny(self, "it is an add, and adds call none");
    size_t living = adds_living(self->ctx, script);
    return living < (size_t)call->most ||
           deny(self, "it has %zu add%s, and may have no more", living, living == 1 ? "" : "s");
}

static bool is_due(const trial *self, const rule *tried, const struct rule_state *state) {
    const struct monster *monster = self->monster;
    const struct script *script = script_of(monster);
    if (self->unit->buffs.is_dead) return deny(self, "it is dead");
    if (!monster->target || script->began == TYD_FOREVER) return deny(self, "it is in no fight");
    if (tried->phase != ANY_PHASE && tried->phase != script->phase)
        return deny(self, "its phase is %s", monster->row->phases.items[script->phase]);
    if (state->due == TYD_FOREVER)
        return deny(self, "that is done once %s",
                    tried->phase == ANY_PHASE ? "a fight" : "a phase");
    return state->due <= tyd_now(self->ctx) ||
           deny(self, "it is due in %.10g s", seconds_until(self, state->due));
}

bool verdict_reach(tyd_ctx *ctx, const struct monster *monster, size_t index, verdict *out) {
    const trial self = {ctx, monster, monster_unit(monster), out};
    const rule *tried = &rulebook_of(monster->row)->rules[index];
    if (!is_due(&self, tried, &script_of(monster)->rules[index])) return false;
    for (size_t i = 0; i < tried->condition_count; i++) {
        if (!holds(&self, tried, &tried->conditions[i])) return false;
    }
    const deed *use = rule_deed(tried, THEN_USE), *call = rule_deed(tried, THEN_CALL);
    if (use) return can_use(&self, use);
    return !call || tried->deed_count > 1 || can_call(&self, call);
}

tyd_status tyd_monster_rule(tyd_ctx *ctx, const tyd_unit *unit, size_t index, tyd_rule *found) {
    if (!found) return TYD_INVALID;
    const struct monster *monster = unit ? monster_of(unit->body) : NULL;
    if (!monster || index >= rulebook_of(monster->row)->rule_count) return TYD_NOT_FOUND;
    const struct rule_state *state = &script_of(monster)->rules[index];
    *found = (tyd_rule){rulebook_of(monster->row)->rules[index].text, state->times, state->last,
                        state->last_hp, "it has yet to look"};
    tyd_scope outer = tyd_module_enter(ctx, TYD_GAME_MODULE);
    verdict_reach(ctx, monster, index, &(verdict){.why = found->why_not, sizeof found->why_not});
    tyd_module_leave(ctx, outer);
    return TYD_OK;
}
