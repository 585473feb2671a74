/* An account's letters, in a persistent actor whose key is the account. */
#pragma once

#include <tickyard/tickyard.h>

#define MAILBOX "mailbox"

enum { RECEIPTS_MAX = 100 };

extern const tyd_actor_def mailbox_actor;
