/* Typed handlers, calls and pushes, on top of those of plain bytes. */
#pragma once

#include <tickyard/actor.h>

/* Decodes the body, calls the running handler's typed function, and sends its reply. */
tyd_handler_fn method_run;

/* For a plain handler that takes an rpc from clients. It may pass the body on to a typed handler,
 * which would trust it as the game's. */
tyd_handler_fn method_check_and_run;
