/* Finds rules that would not do what their words say. */
#pragma once

#include "rule/sentence.h"

#define ONE_MARK_A_RULE                                                                          \
    "all of a rule's conditions must hold at once; to act at each mark of hp, write a rule for " \
    "each, with | between them"

/* Before a rule is read: refuses what no rule can say, which might pass for part of a name. */
void sense_check_words(sentence *words);

/* After: refuses conditions that never hold, or always do, and warns if the row's hp decides. */
void sense_check_conditions(sentence *words, const rule *read);
