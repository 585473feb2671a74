/* tickyard check --against: asks a running server whether it would take some builds. */
#pragma once

#include "arguments.h"

/* Returns the exit status. */
int check_against(const arguments *given);
