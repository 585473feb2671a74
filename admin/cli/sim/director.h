/* Plays a scenario in the real runtime, in virtual time. */
#pragma once

#include "sim/scenario.h"

/* Loads its modules and tables, and checks what refers to them. False after adding problems. */
bool director_check(scenario *story, problems *faults);

/* Does that, and then plays it to standard output. Returns the exit status. */
int director_play(scenario *story, bool prints_json, problems *faults);
