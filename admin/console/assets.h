/* The page's files, which web/embed.mjs bundles and writes out as C. */
#pragma once

#include <tickyard/base.h>

typedef struct {
    const char *path;
    const char *type;
    tyd_bytes content;
} asset;

/* Ends with an entry whose path is NULL. */
extern const asset console_assets[];
