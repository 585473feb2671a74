/* What the module's files share. A line is an event, which each listener passes on or drops. */
#pragma once

#include <tickyard/tickyard.h>

#include "tickyard/chat.tyd.h"

#define MEMBER_TYPE "chat_member"

enum {
    EVENT_SAID = 685,        /* and the next three: add a Chat__Audience. The body is a Line */
    EVENT_PREFERENCES = 689, /* by account, with its new Preferences */
};

enum { METRIC_LINES };

extern const tyd_actor_def listener_actor, member_actor;
