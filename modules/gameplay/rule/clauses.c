/* Reads each kind of clause. */
#include "rule/clauses.h"

#include <stdio.h>

#include "buff/row.h"
#include "common/check.h"
#include "common/spelling.h"
#include "rule/plural.h"
#include "rule/sense.h"

static const char *unless_for_foes(const void *row) {
    return ((const tyd_skill_row *)row)->affects == TYD_AFFECTS_FOES
               ? NULL
               : "is no skill for foes, so it can't be used on one";
}

static const char *unless_for_friends(const void *row) {
    return ((const tyd_skill_row *)row)->affects != TYD_AFFECTS_FOES
               ? NULL
               : "is a skill for foes, so it can't be used on a friend or on itself";
}

static const struct mix_up
    skill_for_buff = {TYD_SKILLS_TABLE, "it is a skill, so write \"use\""},
    buff_for_skill = {
        BUFFS_TABLE,
        "it is a buff, so write \"gain\", or give it to others with a skill's \"buffs\""};

static const struct referent a_buff = {BUFFS_TABLE, tyd_table_find, NULL, NULL},
                             a_gained_buff = {BUFFS_TABLE, tyd_table_find, NULL, &skill_for_buff},
                             a_monster = {MONSTERS_TABLE, find_singular, NULL, NULL},
                             a_skill = {TYD_SKILLS_TABLE, tyd_table_find, NULL, &buff_for_skill},
                             a_foes_skill = {TYD_SKILLS_TABLE, tyd_table_find, unless_for_foes,
                                             &buff_for_skill},
                             a_friends_skill = {TYD_SKILLS_TABLE, tyd_table_find,
                                                unless_for_friends, &buff_for_skill};

static void refuse_repeat(sentence *words, bool is_repeated, const char *clause) {
    if (is_repeated)
        sentence_fail(words, "a rule may have one \"%s\"; start another with |", clause);
}

static void read_phase(sentence *words, rule *into) {
    refuse_repeat(words, into->phase != ANY_PHASE, "in");
    into->phase = sentence_phase(words);
}

static bool read_timing(sentence *words, rule *into) {
    if (sentence_take(words, "every")) {
        refuse_repeat(words, into->every[0] > 0, "every");
        into->every[0] = sentence_duration(words, &into->every[1]);
        if (into->every[0] < RULE_PERIOD) sentence_fail(words, "the shortest period is 100 ms");
    } else if (sentence_take(words, "after")) {
        refuse_repeat(words, into->after > 0, "after");
        into->after = sentence_duration(words, NULL);
    } else if (sentence_take(words, "in")) {
        read_phase(words, into);
    } else if (sentence_take(words, "on entering|upon entering|entering|enters")) {
        read_phase(words, into);
        into->is_once = true;
    } else if (sentence_take(
                   words,
                   "once|at start of fight|at start|fight starts|fight begins|on pull|pulled")) {
        into->is_once = true;
    } else {
        return false;
    }
    return true;
}

static bool read_hp(sentence *words, rule_condition *made) {
    bool names_hp = sentence_take(words, "hp|health");
    bool drops = made->is_moment = sentence_take(words, "drops|falls");
    if (sentence_take(words, "at or below|<=")) {
        made->kind = IF_AT_MOST;
    } else if (sentence_take(words, drops ? "to" : "at|reaches")) {
        made->kind = IF_AT_MOST;
        made->is_moment = true;
    } else if (sentence_take(words, "below|under|<")) {
        made->kind = IF_BELOW;
    } else if (!drops && sentence_take(words, "above|over|>")) {
        made->kind = IF_ABOVE;
    } else {
        if (names_hp || drops) sentence_expect(words, drops ? "below or to" : "below, above or at");
        return names_hp || drops;
    }
    made->hp = sentence_hp(words);
    return true;
}

static bool read_buff(sentence *words, rule_condition *made) {
    bool lacks = sentence_take(words, "without|lacks|has no");
    if (!lacks && !sentence_take(words, "with|has")) return false;
    made->kind = lacks ? IF_LACKS : IF_HAS;
    made->buff = sentence_refer(words, "a buff's name", &a_buff);
    return true;
}

static void read_of_target(sentence *words, rule_condition *made) {
    int which = sentence_choose(words, "casting|within|beyond");
    made->subject = OF_TARGET;
    if (which >= 0) {
        made->kind = (condition_kind)(IF_CASTING + which);
        if (made->kind != IF_CASTING) made->length = sentence_length(words);
    } else if (!read_hp(words, made) && !read_buff(words, made)) {
        sentence_expect(words, "below, above, has, lacks, casting, within or beyond");
    }
}

/* As the second of "at 75%, 50% and 25% hp" is. */
static bool is_bare_mark(sentence ahead) {
    sentence_skip(&ahead);
    return sentence_take(&ahead, "%|\uff05|percent|hp|health");
}

static bool read_condition(sentence *words, rule_condition *made) {
    if (sentence_take(words, "target|target's|tank|tank's")) {
        read_of_target(words, made);
    } else if (sentence_take(words, "friend|a friend")) {
        made->subject = OF_FRIEND;
        if (!read_hp(words, made) || made->kind == IF_ABOVE)
            sentence_fail(words, "of a friend it can only ask, as in \"friend below 50%% hp\"");
    } else if (sentence_take(words, "no adds|with no adds|has no adds|without adds")) {
        made->kind = IF_NO_ADDS;
    } else if (sentence_take(words, "adds dead|all adds dead|adds die|all adds die")) {
        made->kind = IF_ADDS_DEAD;
    } else if (sentence_has_number(words)) {
        made->kind = IF_CROWDED;
        made->foes = sentence_count(words, "foes", TYD_THREATS_MAX);
        if (!sentence_take(words, "foes within|foe within"))
            sentence_expect(words, "\"foes within\", or else \"below\" before the number");
        made->length = sentence_length(words);
    } else {
        return read_hp(words, made) || read_buff(words, made);
    }
    return true;
}

static deed_aim read_aim(sentence *words) {
    if (!sentence_take(words, "on")) return ON_USUAL;
    sentence_take(words, "a");
    if (sentence_take(words, "target|tank")) return ON_TARGET;
    if (sentence_take(words, "itself|self")) return ON_ITSELF;
    if (sentence_take(words, "weakest friend|friend")) return ON_FRIEND;
    int which = sentence_choose(words, "random|nearest|furthest|weakest");
    if (which < 0 && sentence_take(words, "farthest")) which = ON_FURTHEST - ON_RANDOM;
    if (which < 0 || !sentence_take(words, "foe|player|enemy|target")) {
        sentence_expect(words, "target, itself, random foe, nearest foe, furthest foe, weakest foe "
                               "or weakest friend");
    }
    return (deed_aim)(ON_RANDOM + which);
}

/* What the skill must be depends on the words that follow its name. */
static void read_use(sentence *words, deed *made) {
    sentence ahead = *words;
    sentence_name(&ahead, "a skill's name");
    made->aim = read_aim(&ahead);
    words->has_failed = ahead.has_failed;
    if (words->has_failed) return;
    made->name = sentence_refer(words, "",
                                made->aim == ON_USUAL   ? &a_skill
                                : made->aim < ON_ITSELF ? &a_foes_skill
                                                        : &a_friends_skill);
    words->rest = ahead.rest;
}

static void read_call(sentence *words, deed *made) {
    bool is_one = sentence_take(words, "a|an") || !sentence_has_number(words);
    made->number = is_one ? 1 : sentence_count(words, "adds", TYD_ADDS_MAX);
    made->name = sentence_refer(words, "a monster's name", &a_monster);
    made->most = sentence_take(words, "up to|, up to") ? sentence_count(words, "adds", TYD_ADDS_MAX)
                                                       : TYD_ADDS_MAX;
}

static bool read_deed(sentence *words, deed *made) {
    bool gains = sentence_take(words, "gain");
    if (gains || sentence_take(words, "lose")) {
        made->kind = gains ? THEN_GAIN : THEN_LOSE;
        made->name = sentence_refer(words, "a buff's name", gains ? &a_gained_buff : &a_buff);
    } else if (sentence_take(words, "use|cast")) {
        made->kind = THEN_USE;
        read_use(words, made);
    } else if (sentence_take(words, "call|summon|spawn")) {
        made->kind = THEN_CALL;
        read_call(words, made);
    } else if (sentence_take(words, "dismiss adds|despawn adds")) {
        made->kind = THEN_DISMISS;
    } else if (sentence_take(words, "enter|go to|switch to")) {
        made->kind = THEN_ENTER;
        made->number = sentence_phase(words);
    } else if (sentence_take(words, "heal")) {
        made->kind = THEN_HEAL;
        made->hp = sentence_hp(words);
    } else if (sentence_take(words, "forget threat")) {
        made->kind = THEN_FORGET;
    } else {
        return false;
    }
    return true;
}

static void refuse_clause(sentence *words, const rule *into) {
    static const char *const openings[] = {
        "below",   "above",  "every",  "after",   "once",         "with",
        "without", "target", "friend", "gain",    "lose",         "use",
        "call",    "enter",  "heal",   "no adds", "dismiss adds", "forget threat"};
    if (sentence_take(words, "say|yell|shout|emote"))
        sentence_fail(words, "a rule can't make a monster speak; that takes code, which hears the "
                             "event TYD_MONSTER_RULE");
    char typed[TYD_NAME_MAX + 1];
    span word = sentence_peek(words);
    snprintf(typed, sizeof typed, "%.*s", QUOTED(word));
    spelling guess = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(openings); i++) spelling_consider(&guess, openings[i]);
    bool may_be_list = into->deed_count > 0 && into->deeds[into->deed_count - 1].kind <= THEN_LOSE;
    if (guess.nearest || may_be_list) {
        sentence_fail(
            words, "found \"%s\", which starts no condition or action%s%s%s%s", typed,
            may_be_list
                ? "; each buff needs its own gain or lose, and a name with \"and\" needs quotes"
                : "",
            SUGGESTION(guess, ""));
        return;
    }
    sentence_expect(words, "a condition (below, above, every, after, in, once, with, without, "
                           "target, friend, no adds) or an action (gain, lose, use, call, enter, "
                           "heal, dismiss adds, forget threat). A name with a word such as \"and\" "
                           "needs quotes");
}

void clause_read(sentence *words, rule *into) {
    rule_condition test = {0};
    deed done = {0};
    if (read_timing(words, into)) return;
    if (into->condition_count > 0 && sentence_has_number(words) && is_bare_mark(*words))
        sentence_fail(words, ONE_MARK_A_RULE);
    bool is_condition = read_condition(words, &test);
    if (!is_condition && !read_deed(words, &done)) {
        refuse_clause(words, into);
    } else if ((is_condition ? into->condition_count : into->deed_count) == CLAUSES_MAX) {
        sentence_fail(words, "a rule may have %d conditions and %d actions", CLAUSES_MAX,
                      CLAUSES_MAX);
    } else if (is_condition) {
        into->conditions[into->condition_count++] = test;
    } else {
        refuse_repeat(words, done.kind == THEN_USE && rule_deed(into, THEN_USE), "use");
        refuse_repeat(words, done.kind == THEN_ENTER && rule_deed(into, THEN_ENTER), "enter");
        into->deeds[into->deed_count++] = done;
    }
}
