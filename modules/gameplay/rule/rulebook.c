/* Reads a row's rules and pack, and checks what spans their clauses. */
#include "rule/rulebook.h"

#include "rule/clauses.h"
#include "rule/sense.h"
#include "table/cell.h"

static const char *keep(tyd_row_check *check, span text) {
    return builder_need(check, bump_copy(&check->table->memory, text.at, text.size));
}

static bool take_joint(sentence *words) {
    return sentence_take(words, ",|:|\uff0c|\uff1a|and|then|when|if|while");
}

static bool names_a_moment(const rule *self) {
    for (size_t i = 0; i < self->condition_count; i++) {
        if (self->conditions[i].is_moment) return true;
    }
    return self->after > 0;
}

/* A cooldown paces a rule that only uses a skill. Any other would be followed without end. */
static bool is_once_by_default(const rule *self) {
    bool only_uses = self->deed_count == 1 && self->deeds[0].kind == THEN_USE;
    return self->every[0] == 0 && (!only_uses || names_a_moment(self));
}

/* Returns whether any was a condition. Those on both sides of an action are likely to be two
 * rules'. */
static bool read_clauses(sentence *words, rule *self) {
    bool is_before = false, is_after = false;
    while (!sentence_is_over(words)) {
        if (take_joint(words)) continue;
        size_t deeds = self->deed_count;
        clause_read(words, self);
        bool is_deed = self->deed_count > deeds;
        if (is_deed && is_after)
            sentence_fail(words, "a condition stands between two actions; if these are two rules, "
                                 "put | between them, and if not, put the conditions first");
        is_before |= !is_deed && deeds == 0;
        is_after |= !is_deed && deeds > 0;
    }
    if (is_before && is_after)
        sentence_fail(words,
                      "it has conditions on both sides of its actions; make it two rules, with | "
                      "between them, or if all must hold at once, put them all first");
    return is_before || is_after;
}

static void read_rule(sentence *words, rule *self) {
    *self = (rule){.text = keep(words->check, words->whole), .phase = ANY_PHASE};
    sense_check_words(words);
    bool has_condition = read_clauses(words, self);
    if (!has_condition && self->deed_count > 0 && is_once_by_default(self))
        sentence_fail(words, "it has no condition; join it to the rule before with a comma, or "
                             "write \"at the start\"");
    if (self->deed_count == 0)
        sentence_fail(words, "it has no action, such as gain, use or call; commas join the parts "
                             "of one rule, and | or ; starts the next");
    if (self->is_once && self->every[0] > 0)
        sentence_fail(words, "it can't be both once and every so often");
    sense_check_conditions(words, self);
    self->is_once |= is_once_by_default(self);
}

static bool any_rule(const rulebook *self, deed_kind kind, int phase) {
    for (size_t i = 0; i < self->rule_count; i++) {
        const deed *found = rule_deed(&self->rules[i], kind);
        if (found && (phase == ANY_PHASE || found->number == phase)) return true;
    }
    return false;
}

static void check_phases(const rulebook *self, tyd_row_check *check, tyd_names phases) {
    for (size_t i = 1; i < phases.count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (words_match(phases.items[earlier], phases.items[i]))
                tyd_row_error(check, "phases", "\"%s\" is here twice", phases.items[i]);
        }
        if (any_rule(self, THEN_ENTER, (int)i)) continue;
        tyd_row_warning(check, "phases", "no rule says \"enter %s\", so that phase never begins",
                        phases.items[i]);
    }
}

static void doubt_adds(const rulebook *self, tyd_row_check *check) {
    for (size_t i = 0; i < self->rule_count && !any_rule(self, THEN_CALL, ANY_PHASE); i++) {
        for (size_t c = 0; c < self->rules[i].condition_count; c++) {
            condition_kind kind = self->rules[i].conditions[c].kind;
            if (kind != IF_NO_ADDS && kind != IF_ADDS_DEAD) continue;
            tyd_row_warning(check, "rules", "no rule calls any, so %s holds",
                            kind == IF_NO_ADDS ? "\"no adds\" always" : "\"adds are dead\" never");
            return;
        }
    }
}

static void read_rules(rulebook *self, tyd_row_check *check, const tyd_monster_row *row) {
    size_t count = 0;
    for (span rest = cell_list(row->rules), text; sentence_next(&rest, &text);) count++;
    if (count > TYD_RULES_MAX)
        tyd_row_error(check, "rules", "there may be %d at most", TYD_RULES_MAX);
    if (count == 0 || count > TYD_RULES_MAX) return;
    rule *rules = builder_need(check, bump_take(&check->table->memory, count * sizeof *rules));
    self->rules = rules;
    for (span rest = cell_list(row->rules), text; rules && sentence_next(&rest, &text);) {
        size_t index = self->rule_count++;
        read_rule(&(sentence){check, "rules", row, index + 1, text, .rest = text}, &rules[index]);
    }
}

static void read_pack(rulebook *self, tyd_row_check *check, const tyd_monster_row *row) {
    span text = cell_list(row->pack);
    if (text.size == 0) return;
    sentence words = {check, "pack", row, .whole = text, .rest = text};
    span name = sentence_name(&words, "a pack's name");
    self->pack = keep(check, name);
    self->pack_range =
        sentence_take(&words, "within|, within") ? sentence_length(&words) : row->chase_range;
    if (!sentence_is_over(&words))
        sentence_expect(&words, "only a name and a distance, such as wolves within 12");
    if (list_position("0|false|no", name) >= 0)
        tyd_row_warning(check, "pack", "\"%.*s\" is read as a name; for none, leave it blank",
                        QUOTED(name));
}

void rulebook_read(rulebook *self, tyd_row_check *check, const tyd_monster_row *row) {
    read_rules(self, check, row);
    read_pack(self, check, row);
    check_phases(self, check, row->phases);
    doubt_adds(self, check);
}
