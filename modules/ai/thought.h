/* Deciding: a thought runs a monster's brain, and gives commands. From any actor of the core. */
#pragma once

#include "ai/monster.h"

enum { COMMANDS_MAX = 16 + 3 * TYD_TRANSITIONS_PER_STEP };

typedef enum {
    DO_STATE,
    DO_WALK,
    DO_HALT,
    DO_HIT,
    DO_CAST,
    DO_SEND,
    DO_GIVE_UP,
    DO_GO_HOME,
    DO_RECOVER
} command_kind;

typedef struct {
    command_kind kind;
    uint32_t number; /* a state's or a buff's term, or an opcode */
    union {
        struct {
            tyd_point to;
            double within;
        };
        tyd_actor on;
        uint64_t body;
    };
} command;

/* Its start, up to the last command, is the body of OP_OBEY. */
typedef struct {
    uint32_t era;
    uint32_t count;
    command items[COMMANDS_MAX];
} commands;

void thought_run(tyd_ctx *ctx, struct monster *monster, commands *out);

/* Puts it in one of the standard states, whatever its brain would do. */
void thought_force(tyd_ctx *ctx, struct monster *monster, size_t state, commands *out);

/* For the standard brain. */
void mind_command(tyd_mind *mind, command_kind kind);
