/* What happens when a request's deadline, or a wait's alarm, comes due. */
#pragma once

#include "timer/firing.h"

deadline_fn deadline_pass;
