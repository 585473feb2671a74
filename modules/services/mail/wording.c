/* Holds a letter's texts to their bounds. */
#include "wording.h"

#include <string.h>

#include "common/text.h"

enum { LINE_CHARACTERS_MAX = 60, TEXT_CHARACTERS_MAX = 500 };

static tyd_status set(tyd_ctx *ctx, char **field, const char *typed, text_shape shape) {
    int64_t most = shape == ONE_LINE ? LINE_CHARACTERS_MAX : TEXT_CHARACTERS_MAX;
    tyd_status status = text_as_prose(ctx, typed, shape, most, field);
    return status == TYD_REFUSED ? MAIL__REFUSAL__BAD_LETTER : status;
}

static bool is_blank(const char *typed) {
    return !typed[strspn(typed, " \t\r\n")];
}

tyd_status letter_word(tyd_ctx *ctx, Mail__Letter *letter, const char *subject, const char *text) {
    TYD_TRY(set(ctx, &letter->subject, subject, ONE_LINE));
    return is_blank(text) ? TYD_OK : set(ctx, &letter->text, text, MANY_LINES);
}

tyd_status letter_sign(tyd_ctx *ctx, Mail__Letter *letter, const char *from_name) {
    return is_blank(from_name) ? TYD_OK : set(ctx, &letter->from_name, from_name, ONE_LINE);
}
