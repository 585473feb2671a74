/* Sends a line on its way. */
#pragma once

#include "chat.h"

static inline tyd_topic audience_topic(Chat__Audience audience, uint64_t key) {
    return tyd_topic_of((uint16_t)(EVENT_SAID + audience), key);
}

/* Fills in all but who it is from. BAD_LINE. */
tyd_status line_from_speech(tyd_ctx *ctx, const Chat__Speech *speech, Chat__Line *line);

tyd_status line_publish(tyd_ctx *ctx, const Chat__Line *line);
