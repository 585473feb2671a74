/* The clauses of a rule: when it holds, and what the monster then does. */
#pragma once

#include "rule/sentence.h"

/* Reads one into the rule, or reports that what comes next is none. */
void clause_read(sentence *words, rule *into);
