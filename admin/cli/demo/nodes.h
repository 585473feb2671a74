/* The demo's nodes: each is this command again, with the demo's own flags. */
#pragma once

#include "child.h"
#include "cli/config.h"

/* `index` counts from 0, and is added to each port but 0. Reports a failure. */
bool node_prepare(child *node, size_t index, const config *settings, const arguments *given);

/* Prints its ready line and where to find it, and keeps its ports for its next start. */
void node_announce(child *node);

/* Where clients reach it, once it has been announced. */
const char *node_address(const child *node);
