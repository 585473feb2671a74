/* A guest who says hello, and so follows its moves from node to node. */
#pragma once

#include "arena.h"

enum { TOKEN_SIZE = 24 };

typedef struct {
    guest guest;
    uint32_t node; /* the number of the one that it is on, or is sent to */
    bool is_sent_on;
    bool is_cut_off;
    uint8_t token[TOKEN_SIZE];
    uint32_t attempts;
    uint64_t received;
    wish last;
    uint64_t last_number; /* of that frame, among all that it has sent */
} roamer;

/* Forgets all that it knew. */
void roamer_connect(roamer *self, tyd_sim *node);

/* Once it `is_sent_on`. */
void roamer_resume(roamer *self, tyd_sim *node);

/* It has one request open at a time. */
void roamer_tell(roamer *self, wish what);
void roamer_read(roamer *self);
