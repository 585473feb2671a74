/* A model of what the yard answers to a stream of frames. */
#pragma once

#include "yard.h"

void write_frame(tyd_writer *writer, tyd_frame frame);

/* Whether the server must close: the stream has a goodbye, or declares too large a body. */
bool frames_end_connection(tyd_bytes sent);

/* Each reply must be the right one, in its turn. Unless `may_be_short`, none may be missing. */
void check_replies(tyd_bytes sent, tyd_bytes replies, bool may_be_short);

/* Streams with each kind of frame. */
void sow_frames(void (*take)(tyd_bytes frames));
