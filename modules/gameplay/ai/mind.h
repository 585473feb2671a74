/* What a brain is shown, and the commands that it gives. */
#pragma once

#include "ai/monster.h"

enum { BRAINS_COMMANDS_MAX = 16 };
enum { COMMANDS_MAX = BRAINS_COMMANDS_MAX + 3 * TYD_TRANSITIONS_PER_STEP };

typedef enum {
    DO_STATE,
    DO_WALK,
    DO_HALT,
    DO_HIT,
    DO_CAST,
    DO_USE,
    DO_SEND,
    DO_GIVE_UP,
    DO_GO_HOME,
    DO_RECOVER
} command_kind;

typedef struct {
    command_kind kind;
    uint32_t number; /* a state's, a buff's or a skill's symbol, or an opcode */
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

typedef struct {
    tyd_mind mind;
    tyd_ctx *ctx;
    struct monster *monster;
    commands *out;
    uint32_t given; /* by the brain */
    bool has_turned;
    bool has_used;
    bool is_returning;
    bool has_returned; /* it has entered TYD_STATE_RETURN */
} decision;

static inline decision *decision_of(tyd_mind *mind) {
    return CONTAINER_OF(mind, decision, mind);
}

void decision_add(decision *self, command added);
symbol decision_symbol(const decision *self, const char *name);

/* For the standard brain. */
void mind_command(tyd_mind *mind, command_kind kind);
