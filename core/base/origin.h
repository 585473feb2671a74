/* The site that a web page is from, in the one form that browsers send. */
#pragma once

#include <tickyard/status.h>

#define ANY_ORIGIN "*"

enum { ORIGINS_MAX = 1024 };

/* In lower case. */
typedef struct {
    char scheme[32];
    char host[256];
    uint16_t port; /* the scheme's own if none is written */
} origin;

/* TYD_INVALID if no browser could send it. */
tyd_status origin_parse(const char *text, origin *parsed, tyd_error *error);

bool origin_equals(const origin *one, const origin *other);

/* By a name that DNS has no say in. */
bool origin_is_loopback(const origin *self);
