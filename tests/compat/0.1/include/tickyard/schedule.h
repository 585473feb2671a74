/* What actors' timers and the stand-alone wheel have in common. */
#ifndef TICKYARD_SCHEDULE_H
#define TICKYARD_SCHEDULE_H

#include <tickyard/base.h>

/* The most steps in one chain. */
#define TYD_STEPS_MAX 256

/* What a repeating timer does about periods that went by while it could not fire. Either way they
 * count toward `count`, and later firings keep to the original schedule. */
typedef enum tyd_missed_policy {
    TYD_SKIP = 0, /* fire once, and say how many were missed */
    TYD_CATCH_UP, /* fire once for each */
} tyd_missed_policy;

#endif
