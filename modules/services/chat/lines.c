/* Checks a line's text, and publishes it. */
#include "lines.h"

#include "common/text.h"

tyd_status line_from_speech(tyd_ctx *ctx, const Chat__Speech *speech, Chat__Line *line) {
    chat__line__init(line);
    line->audience = speech->audience;
    if ((unsigned)speech->audience > CHAT__AUDIENCE__CHANNEL) return TYD_INVALID;
    if (speech->audience != CHAT__AUDIENCE__WORLD) line->to = speech->to;
    tyd_status status = text_as_prose(ctx, speech->text, ONE_LINE,
                                      tyd_setting_integer(ctx, "line_characters"), &line->text);
    return status == TYD_REFUSED ? CHAT__REFUSAL__BAD_LINE : status;
}

tyd_status line_publish(tyd_ctx *ctx, const Chat__Line *line) {
    uint64_t key = line->audience == CHAT__AUDIENCE__WORLD ? 0 : tyd_key_of(tyd_text(line->to));
    tyd_bytes body;
    TYD_TRY(tyd_encode(ctx, &line->base, &body));
    TYD_TRY(tyd_publish(ctx, audience_topic(line->audience, key), body));
    tyd_metric_add(ctx, METRIC_LINES, 1);
    return tyd_publish(ctx, tyd_topic_of(LINE_OPCODE, 0), body); /* for the game's moderation */
}
