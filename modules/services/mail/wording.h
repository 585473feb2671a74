/* The texts of a letter, whether a player's or the game's. */
#pragma once

#include "tickyard/mail.tyd.h"

/* Each gives BAD_LETTER for a text that won't do. */
tyd_status letter_word(tyd_ctx *ctx, Mail__Letter *letter, const char *subject, const char *text);
tyd_status letter_sign(tyd_ctx *ctx, Mail__Letter *letter, const char *from_name);
