/* The persistent actor of one account, whose key is its id. Load only those that the directory has,
 * since each that is loaded is kept for good. */
#pragma once

#include <tickyard/tickyard.h>

#include "keeping.tyd.h"
#include "tickyard/accounts.tyd.h"

#define ACCOUNT_TYPE "account"

/* The arguments that address it, in a typed call. */
#define ACCOUNT(id) ACCOUNT_TYPE, tyd_text(id)

extern const tyd_actor_def account_actor;
