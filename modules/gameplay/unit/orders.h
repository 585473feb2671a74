/* Orders: the one way that a unit changes. Each is the body of a message, even when the unit gives
 * it to itself and no message is sent. */
#pragma once

#include "unit/unit.h"

enum { OP_APPLY = 320, OP_REMOVE, OP_DAMAGE, OP_HEAL, OP_REVIVE, OP_SET_BASE };

/* The start of each. */
typedef struct {
    uint32_t depth; /* of the hooks that have led to it */
    uint32_t kind;  /* of damage */
    tyd_actor source;
    int64_t amount;
} order;

typedef struct {
    order head;
    tyd_duration duration;
    uint64_t stacks;
    char name[TYD_NAME_MAX + 1]; /* of a buff or a stat */
} named_order;

typedef struct {
    named_order named; /* its amount is the buff's id */
    char tag[TYD_NAME_MAX + 1];
    char dispel[TYD_NAME_MAX + 1];
} remove_order;

typedef tyd_status order_fn(tyd_ctx *ctx, tyd_unit *unit, const order *given);

/* Carries out an order in the running unit, or else sends it. From any module's code. */
tyd_status order_give(tyd_ctx *ctx, tyd_actor to, uint16_t opcode, order_fn *carry_out,
                      order *given, size_t size);

/* For the handler of an order's opcode. A refusal is no error there. */
tyd_status order_obey(tyd_ctx *ctx, tyd_unit *unit, const tyd_msg *msg, order_fn *carry_out);

/* For the opcodes above. */
tyd_handler_fn unit_on_order;

/* For OP_BUFF_DUE and OP_SOURCE_GONE. */
tyd_handler_fn unit_on_buff_due;
tyd_handler_fn unit_on_source_gone;

static inline bool amount_is_valid(int64_t amount) {
    return amount >= 0 && amount <= TYD_AMOUNT_LIMIT;
}
