/* Looks for words that rules lack, and for conditions that are settled before any fight. */
#include "rule/sense.h"

#include "common/check.h"
#include "common/input/decimal.h"

#define IF_A_NAME ". A name with that word needs quotes"

static const struct {
    const char *phrases;
    const char *fault;
} unsayable[] = {
    {"% chance|\uff05 chance|percent chance", "a rule can't have a chance; to vary a fight, write "
                                              "\"every 5 to 8 s\" or \"on a random foe\""},
    {"add dies|add killed",
     "a rule can't wait for one add's death, but only for all, with \"when the adds are dead\""},
    {"on death|dies",
     "a rule can't act on a death; that takes code, which hears the event TYD_UNIT_DIED"},
    {"or", "a rule can't say \"or\"; write a rule for each case, with | between them" IF_A_NAME},
    {"not|isn't|isn\u2019t|unless",
     "a rule can't say \"not\"; say what does hold, as with above, without, lacks or "
     "beyond" IF_A_NAME},
};

static const char *fault_ahead(sentence ahead) {
    for (size_t i = 0; i < COUNT_OF(unsayable); i++) {
        if (sentence_take(&ahead, unsayable[i].phrases)) return unsayable[i].fault;
    }
    if (!sentence_take(&ahead, "for") || !sentence_has_time(&ahead)) return NULL;
    return "a rule can't say for how long; give a buff a duration_ms, or end a phase with "
           "\"in PHASE, after 10 s\"";
}

void sense_check_words(sentence *words) {
    span start = words->rest;
    while (!sentence_is_over(words)) {
        if (sentence_take(words, "at or below")) continue;
        const char *fault = fault_ahead(*words);
        if (fault) sentence_fail(words, "%s", fault);
        sentence_skip(words);
    }
    words->rest = start;
}

static bool is_of_hp(const rule_condition *test) {
    return test->kind <= IF_ABOVE;
}

static bool are_opposed(const rule_condition *a, const rule_condition *b) {
    if (a->kind == IF_HAS && b->kind == IF_LACKS) return words_match(a->buff, b->buff);
    if (a->kind == IF_WITHIN && b->kind == IF_BEYOND) return a->length <= b->length;
    return a->kind < IF_ABOVE && b->kind == IF_ABOVE && a->hp.is_percent == b->hp.is_percent &&
           a->hp.amount <= b->hp.amount;
}

static void check_pair(sentence *words, const rule_condition *a, const rule_condition *b) {
    if (a->subject != b->subject) return;
    if (are_opposed(a, b) || are_opposed(b, a))
        sentence_fail(words, "two of its conditions can never hold at once; if these are two "
                             "rules, put | between them");
    if (is_of_hp(a) && is_of_hp(b) && (a->kind == IF_ABOVE) == (b->kind == IF_ABOVE))
        sentence_fail(words, ONE_MARK_A_RULE);
}

static void check_mark(sentence *words, const rule_condition *test) {
    if (test->hp.is_percent && test->hp.amount == TYD_FIXED(100) && test->kind != IF_BELOW)
        sentence_fail(words,
                      "nobody has over 100%% hp, so that %s holds; for the unhurt, write "
                      "\"above 99.999%% hp\"",
                      test->kind == IF_ABOVE ? "never" : "always");
    if (!test->hp.is_percent && test->hp.amount == TYD_FIXED(1) && test->kind == IF_BELOW)
        sentence_fail(words, "only the dead are below 1 hp, so that never holds");
}

/* Only a warning, since a buff or a spawn may give it another max_hp. */
static void doubt_own_hp(const sentence *words, const rule *read) {
    wide_integer full = words->row->hp, least = 1, most = full;
    for (size_t i = 0; i < read->condition_count; i++) {
        const rule_condition *test = &read->conditions[i];
        if (!is_of_hp(test) || test->subject != OF_ITSELF) continue;
        wide_integer mark = test->hp.amount * (test->hp.is_percent ? full : 100);
        wide_integer last = (mark - (test->kind == IF_BELOW)) / TYD_FIXED(100);
        if (test->kind == IF_ABOVE) {
            least = last + 1;
        } else if ((most = last) >= full) {
            sentence_warn(words, "with this row's hp, it is that low from the start");
        }
    }
    if (least > MIN(most, full)) sentence_warn(words, "with this row's hp, that never holds");
}

void sense_check_conditions(sentence *words, const rule *read) {
    for (size_t i = 0; i < read->condition_count && !words->has_failed; i++) {
        if (is_of_hp(&read->conditions[i])) check_mark(words, &read->conditions[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            check_pair(words, &read->conditions[earlier], &read->conditions[i]);
    }
    if (!words->has_failed) doubt_own_hp(words, read);
}
