/* A game whose every build is drawn at random, with and without types, handlers and an extension,
 * and which keeps sending and paying meanwhile. It aborts if anything is lost or runs out of turn.
 */
#pragma once

#include <tickyard/tickyard.h>

/* The first build of "churn", for any number of runtimes. */
const tyd_module_def *churn_begin(uint64_t seed);

/* Reloads a runtime with another build, or the previous one, or loads or reloads "graft". */
void churn_change(tyd_runtime *runtime);

/* Gives it the build that has everything, and ends its traffic. */
void churn_calm(tyd_runtime *runtime);

/* Once all are calm: whether each message has been handled or noticed, and each request answered.
 */
bool churn_is_settled(void);

/* Whether all the gold that has been paid has arrived, and no more. */
bool churn_has_all_gold(tyd_runtime *runtime);

/* After the runtimes have gone: whatever has started has stopped. Returns the messages handled. */
uint64_t churn_end(void);
