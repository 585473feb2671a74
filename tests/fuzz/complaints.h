/* Checks what a reader of files says of an input. */
#pragma once

#include "common/input/problems.h"
#include "fuzz.h"

#define INPUT_PATH "input"

/* Each problem must name the file, a line that it could have, and a cause. */
problems complaints_about(tyd_bytes input);

/* Adds the text as a seed in UTF-8, and in UTF-16 with a mark. It is ASCII. */
void add_seed_in_two_encodings(const char *text);
