/* What a core does on entering each phase of start-up and shutdown. */
#pragma once

#include "host/runtime.h"

/* At the start of a step: enters, in order, the phases that the runtime has moved on to. */
void phases_catch_up(struct core *core);
