/* Typed handlers, calls and pushes, on top of those of plain bytes. */
#pragma once

#include <tickyard/actor.h>

/* Decodes the body, calls the running handler's typed function, and sends its reply. */
tyd_handler_fn method_run;
